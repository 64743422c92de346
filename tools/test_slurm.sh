#!/bin/sh
# test_slurm.sh [REPRISE]: --launcher and --shard under a real Slurm, started for the purpose on one
# node, with its own key, folder and network, in which there is only loopback.
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -eu

if [ -z "${REPRISE_SLURM_INSIDE:-}" ]; then
    # When the first process of the namespace ends, so do the daemons.
    REPRISE_SLURM_INSIDE=1 exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi
ip link set lo up
# Slurm resolves nothing while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo
hostname localhost

root=$(realpath "$(dirname "$0")/..")
reprise=$(realpath "${1:-$root/build/reprise}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' INT TERM
cd "$folder"
export SLURM_CONF="$folder/slurm.conf" XDG_CACHE_HOME="$folder/cache"

fail() {
    echo "test_slurm: $*" >&2
    tail -n 20 slurmctld.log slurmd.log run.log >&2
    exit 1
}

wait_until() {
    deadline=$(($(date +%s) + 60))
    until "$@"; do
        [ "$(date +%s)" -lt $deadline ] || fail "waited in vain for: $*"
        sleep 0.1
    done
}

# expect STATUS COMMAND...
expect() {
    wanted=$1 status=0
    shift
    "$@" >run.log 2>&1 || status=$?
    [ $status = "$wanted" ] || fail "status $status, not $wanted, from: $*"
}

# holds FILE EXPRESSION, which is Python over the list `results`
holds() {
    python3 -c "import json, sys; results = json.load(open('$1'))['results']; sys.exit(not ($2))" ||
        fail "not so in $1: $2"
}

node_is_idle() {
    [ "$(sinfo -h -o %T 2>/dev/null)" = idle ]
}

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
mkdir state spool
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$folder/munge.socket" \
    --pid-file munge.pid --seed-file munge.seed >munged.log 2>&1 &
wait_until test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
wait_until node_is_idle

cp "$root/tests/support/faults.hip" .
cat >scale.yaml <<END
name: scale
sizes: {n: [100, 101, 102, 103, 104, 105]}
buffers:
  x: {type: f32, shape: [n], init: {uniform: [1, 2]}}
  y: {type: f32, shape: [n]}
steps:
  - {kernel: scale, source: faults.hip, block: [64], threads: [n], args: [x, y, {f32: 3}, {i32: n}]}
outputs: {y: {}}
END
expect 0 "$reprise" record scale.yaml --target cpu -o corpus --launcher 'srun -n 2'
replay() {
    "$reprise" replay corpus --target cpu --json out.json "$@"
}

echo "ranks split the corpus"
expect 0 replay --launcher "srun -n 3 --job-name 'two words'"
holds out.json "[r['verdict'] for r in results] == ['identical'] * 6"
holds out.json "{r['rank'] for r in results} == {0, 1, 2}"

echo "every rank runs every case, and one disagrees"
cat >odd.sh <<'END'
[ "$SLURM_PROCID" != 1 ] || export REPRISE_CXXFLAGS=-DONE_WRONG
exec "$@"
END
expect 1 replay --every-device --launcher 'srun -n 3 sh odd.sh'
holds out.json "len(results) == 18 and [r['rank'] for r in results if 'disagrees' in r] == [1] * 6"

echo "a rank that dies fails its cases, and a second run finishes them"
cat >dies.sh <<'END'
[ "$SLURM_PROCID" != 1 ] || kill -KILL $$
exec "$@"
END
expect 1 replay --launcher 'srun -n 2 sh dies.sh'
holds out.json "[r['rank'] for r in results if r.get('unfinished')] == [1] * 3"
expect 0 replay --launcher 'srun -n 4' --resume out.json
holds out.json "len(results) == 6 and sum('resumed' in r for r in results) == 3"

echo "scancel leaves every case unfinished, and no worker"
REPRISE_CXXFLAGS=-DENDLESS_LOOP "$reprise" replay corpus --target cpu --json out.json \
    --launcher 'srun -n 2' >run.log 2>&1 &
command=$!
has_workers() {
    grep -qs -e '--internal-[w]orker' /proc/[0-9]*/cmdline
}
wait_until has_workers
scancel --user root
expect 1 wait $command
holds out.json "[r.get('unfinished') for r in results] == [True] * 6"
wait_until node_is_idle
! has_workers || fail "a worker is left"

echo "a job array's shards merge, and not with one missing"
expect 0 sbatch --wait --array 0-2 --output 'array-%a.log' --wrap \
    "'$reprise' replay corpus --shard \$SLURM_ARRAY_TASK_ID/3 --json shard-\$SLURM_ARRAY_TASK_ID.json"
expect 0 "$reprise" report shard-?.json --json all.json
holds all.json "[r['case'] for r in results] == list(range(6))"
expect 1 "$reprise" report shard-0.json shard-2.json

echo "a launcher inside a batch job"
expect 0 sbatch --wait -n 2 --output batch.log --wrap \
    "'$reprise' replay corpus --target cpu --launcher srun --json out.json"
holds out.json "len(results) == 6 and {r['rank'] for r in results} == {0, 1}"
echo "passed under $(srun --version)"
