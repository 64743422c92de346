- {name: old, env: &e {ROCM_PATH: /opt/rocm-6.3, CUDA_PATH: null}}
- name: image
  env: {<<: *e, A: "1"}
  launcher: [apptainer, exec, --rocm, old.sif]
- {name: new, needs: {kernel driver: "6.*"}}
