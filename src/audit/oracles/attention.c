/* Fused attention and its gradients. Tensors are [batch, head, place, feature]. */
#include "audit/oracles/oracles.h"
#include "base/rounding.h"

/* Of f32 roundings. A kernel may build an f32 product from three TF32 ones. */
enum { ROUNDINGS_A_PRODUCT = 32, ROUNDINGS_AN_EXPONENTIAL = 64 };
enum { ROWS_A_BLOCK = 32, MOST_IN_A_HEAD = 1 << 25 };
static const double BUDGET = 2e7;

typedef struct {
    rp_strided query, key, value, bias, out, log_sum; /* the last two are a gradient's inputs */
    rp_strided gradient, of_query, of_key, of_value;
    uint64_t heads, group, queries, keys; /* so many heads share their keys and values */
    double scale, unit;
    bool is_causal;
    int64_t lead; /* query i sees the keys up to i + lead */
    rp_sample rows;
    uint64_t blocks;
} attention;

typedef struct {
    const double *values;
    uint64_t width;
} matrix;

static uint64_t offset_of(const rp_strided *it, uint64_t batch, uint64_t head, uint64_t place)
{
    return batch * it->strides[0] + head * it->strides[1] + place * it->strides[2];
}

static matrix read_head(rp_arena *arena, const rp_strided *it, uint64_t batch, uint64_t head)
{
    if (!it->data) return (matrix){0};
    double *values = RP_NEW(arena, double, it->shape[2] * it->shape[3]);
    for (uint64_t place = 0; place < it->shape[2]; place++)
        rp_strided_gather(it, offset_of(it, batch, head, place), 3, values + place * it->shape[3]);
    return (matrix){values, it->shape[3]};
}

typedef struct {
    const attention *plan;
    uint64_t batch, head;
    matrix query, key, value, gradient, out;
} head_data;

static head_data read_all(rp_arena *arena, const attention *self, uint64_t batch, uint64_t head)
{
    return (head_data){self,
                       batch,
                       head,
                       read_head(arena, &self->query, batch, head),
                       read_head(arena, &self->key, batch, head / self->group),
                       read_head(arena, &self->value, batch, head / self->group),
                       read_head(arena, &self->gradient, batch, head),
                       self->gradient.data ? read_head(arena, &self->out, batch, head)
                                           : (matrix){0}};
}

static rp_estimate dot(const attention *self, matrix a, uint64_t i, matrix b, uint64_t j)
{
    double sum = 0, mass = 0;
    for (uint64_t d = 0; d < RP_MIN(a.width, b.width); d++) {
        double term = a.values[i * a.width + d] * b.values[j * a.width + d];
        sum += term;
        mass += fabs(term);
    }
    return (rp_estimate){sum, ROUNDINGS_A_PRODUCT * self->unit * mass, self->unit};
}

/* -infinity where the query does not see the key. */
static rp_estimate score(const head_data *head, uint64_t i, uint64_t j)
{
    const attention *self = head->plan;
    const rp_strided *bias = &self->bias;
    double added = bias->data ? rp_strided_load(bias, offset_of(bias, head->batch, head->head, i) +
                                                          j * bias->strides[3])
                              : 0;
    if (added == -INFINITY || (self->is_causal && (int64_t)j > (int64_t)i + self->lead))
        return (rp_estimate){-INFINITY, 0, self->unit};
    rp_estimate it =
        rp_plus(rp_scaled(dot(self, head->query, i, head->key, j), self->scale), rp_exactly(added));
    it.error += self->unit * (ROUNDINGS_AN_EXPONENTIAL + 4 * fabs(it.value));
    return it;
}

static rp_estimate exponential(rp_estimate score, rp_estimate less)
{
    return score.value == -INFINITY ? (rp_estimate){0, 0, score.unit}
                                    : rp_exp(rp_minus(score, less));
}

/* Adds to `sums` the rows of a matrix times their weights, which a kernel rounds to its type. */
static void add_weighted(const attention *self, const rp_estimate *weights, uint64_t count,
                         matrix rows, rp_estimate *sums)
{
    RP_SCRATCH(scratch);
    rp_type type = self->query.type;
    double relative = rp_type_epsilon(type) / 2 + ROUNDINGS_A_PRODUCT * self->unit;
    double least = fmax(rp_type_spacing(type, 0), FLT_MIN) * fmax(1, 1 / fabs(self->scale));
    double *value = RP_NEW(scratch, double, 3 * rows.width), *error = value + rows.width;
    double *peak = error + rows.width, terms = 0;
    for (uint64_t i = 0; i < count; i++) {
        rp_estimate weight = weights[i];
        if (weight.value == 0 && weight.error == 0) continue;
        double slack = weight.error + relative * fabs(weight.value) + least;
        terms++;
        for (uint64_t d = 0; d < rows.width; d++) {
            double element = rows.values[i * rows.width + d];
            value[d] += weight.value * element;
            error[d] += slack * fabs(element);
            peak[d] = RP_MAX(peak[d], fabs(value[d]));
        }
    }
    /* Matrix cores truncate where they add, and each head of a group may be rounded by itself. */
    for (uint64_t d = 0; d < rows.width; d++)
        sums[d] = rp_plus(
            sums[d],
            rp_stored_in(type, (rp_estimate){value[d], error[d] + 2 * terms * self->unit * peak[d],
                                             self->unit}));
}

static void expect_row(rp_exam_tally *tally, const rp_strided *result, uint64_t offset,
                       const rp_estimate *sums, double factor)
{
    for (uint64_t d = 0; result->data && d < result->shape[3]; d++)
        rp_expect_at(tally, result, offset + d * result->strides[3], rp_scaled(sums[d], factor));
}

static void check_result(const head_data *head, uint64_t i, rp_estimate *weights, rp_estimate *sums,
                         rp_exam_tally *tally)
{
    const attention *self = head->plan;
    double largest = -INFINITY;
    for (uint64_t j = 0; j < self->keys; j++) {
        weights[j] = score(head, i, j);
        largest = fmax(largest, weights[j].value);
    }
    if (largest == -INFINITY) return; /* kernels differ on a query that sees nothing */
    rp_total total = {0};
    for (uint64_t j = 0; j < self->keys; j++)
        rp_total_add(&total, weights[j] = exponential(weights[j], rp_exactly(largest)));
    rp_estimate sum = rp_total_sum(&total);
    for (uint64_t j = 0; j < self->keys; j++)
        weights[j] = rp_over(weights[j], sum);
    add_weighted(self, weights, self->keys, head->value, sums);
    expect_row(tally, &self->out, offset_of(&self->out, head->batch, head->head, i), sums, 1);
    if (self->log_sum.data)
        rp_expect_at(tally, &self->log_sum, offset_of(&self->log_sum, head->batch, head->head, i),
                     rp_plus(rp_log(sum), rp_exactly(largest)));
}

/* Gives the gradient of a score, and its weight. `along` is the query's gradient times its result.
 */
static rp_estimate score_gradient(const head_data *head, uint64_t i, uint64_t j, rp_estimate along,
                                  rp_estimate *out_weight)
{
    const attention *self = head->plan;
    double log_sum =
        rp_strided_load(&self->log_sum, offset_of(&self->log_sum, head->batch, head->head, i));
    *out_weight = exponential(score(head, i, j),
                              (rp_estimate){log_sum, 4 * self->unit * fabs(log_sum), self->unit});
    if (out_weight->value == 0 && out_weight->error == 0) return *out_weight;
    return rp_times(rp_stored_in(self->query.type, *out_weight),
                    rp_minus(dot(self, head->gradient, i, head->value, j), along));
}

static void check_query_gradient(const head_data *head, uint64_t i, rp_estimate *weights,
                                 rp_estimate *sums, rp_exam_tally *tally)
{
    const attention *self = head->plan;
    rp_estimate along = dot(self, head->gradient, i, head->out, i), unused;
    for (uint64_t j = 0; j < self->keys; j++)
        weights[j] = score_gradient(head, i, j, along, &unused);
    add_weighted(self, weights, self->keys, head->key, sums);
    expect_row(tally, &self->of_query, offset_of(&self->of_query, head->batch, head->head, i), sums,
               self->scale);
}

/* Each head has its own sample. */
static rp_sample block_of(const attention *self, uint64_t place, uint64_t *out_first,
                          uint64_t *out_end)
{
    rp_sample rows = self->rows;
    rows.seed += place / self->blocks;
    *out_first = place % self->blocks * ROWS_A_BLOCK;
    *out_end = RP_MIN(*out_first + ROWS_A_BLOCK, rp_sample_count(rows));
    return rows;
}

static void visit_queries(const void *plan, uint64_t place, rp_exam_tally *tally)
{
    RP_SCRATCH(scratch);
    const attention *self = plan;
    uint64_t whole = place / self->blocks, first, end;
    head_data head = read_all(scratch, self, whole / self->heads, whole % self->heads);
    rp_sample rows = block_of(self, place, &first, &end);
    rp_estimate *weights = RP_NEW(scratch, rp_estimate, self->keys);
    for (uint64_t i = first; i < end; i++)
        (self->gradient.data ? check_query_gradient : check_result)(
            &head, rp_sample_at(rows, i), weights,
            RP_NEW(scratch, rp_estimate, head.key.width + head.value.width), tally);
}

static void visit_keys(const void *plan, uint64_t place, rp_exam_tally *tally)
{
    RP_SCRATCH(scratch);
    const attention *self = plan;
    uint64_t shared = self->heads / self->group, whole = place / self->blocks, first, end;
    uint64_t batch = whole / shared, key_head = whole % shared;
    uint64_t width = self->key.shape[3], both = width + self->value.shape[3];
    rp_sample rows = block_of(self, place, &first, &end);
    rp_estimate *sums = RP_NEW(scratch, rp_estimate, ROWS_A_BLOCK * both);
    rp_estimate *along = RP_NEW(scratch, rp_estimate, 3 * self->queries);
    rp_estimate *weights = along + self->queries, *gradients = weights + self->queries;
    for (uint64_t member = 0; member < self->group; member++) {
        RP_SCRATCH(of_head);
        head_data head = read_all(of_head, self, batch, key_head * self->group + member);
        for (uint64_t i = 0; i < self->queries; i++)
            along[i] = dot(self, head.gradient, i, head.out, i);
        for (uint64_t row = first; row < end; row++) {
            for (uint64_t i = 0, j = rp_sample_at(rows, row); i < self->queries; i++)
                gradients[i] = score_gradient(&head, i, j, along[i], &weights[i]);
            rp_estimate *own = sums + (row - first) * both;
            add_weighted(self, gradients, self->queries, head.query, own);
            add_weighted(self, weights, self->queries, head.gradient, own + width);
        }
    }
    for (uint64_t row = first; row < end; row++) {
        uint64_t j = rp_sample_at(rows, row);
        const rp_estimate *own = sums + (row - first) * both;
        expect_row(tally, &self->of_key, offset_of(&self->of_key, batch, key_head, j), own,
                   self->scale);
        expect_row(tally, &self->of_value, offset_of(&self->of_value, batch, key_head, j),
                   own + width, 1);
    }
}

static void add_rows(rp_exam *exam, attention self, bool of_keys)
{
    uint64_t heads = self.query.shape[0] * (of_keys ? self.heads / self.group : self.heads);
    uint64_t length = of_keys ? self.keys : self.queries;
    double cost = (double)(of_keys ? self.queries * self.group : self.keys) *
                  (4 * (double)self.key.shape[3] + 4 * RP_ELEMENT_COST);
    self.rows = (rp_sample){
        length, rp_thinning(exam, cost * (double)(heads * length), BUDGET, RP_TILE), exam->seed};
    uint64_t count = rp_sample_count(self.rows);
    self.blocks = rp_divide_up(count, ROWS_A_BLOCK);
    rp_exam_add(exam, of_keys ? visit_keys : visit_queries, &self, sizeof self, heads * self.blocks,
                cost * (double)(RP_MIN(count, ROWS_A_BLOCK) + 2), INFINITY);
}

static bool is_like(const rp_strided *it, const rp_strided *other)
{
    return !it->data || (rp_strided_is_real(it) && rp_strided_same_shape(it, other));
}

static bool shapes_fit(attention *self)
{
    const uint64_t *q = self->query.shape, *k = self->key.shape, *v = self->value.shape;
    const rp_strided *factors[] = {&self->query, &self->key, &self->value};
    for (size_t i = 0; i < RP_COUNT(factors); i++)
        if (!factors[i]->data || factors[i]->type != self->query.type || factors[i]->rank != 4 ||
            !rp_strided_count(factors[i]) || rp_strided_count_from(factors[i], 2) > MOST_IN_A_HEAD)
            return false;
    if (self->query.type < RP_F16 || self->query.type > RP_F64 || q[0] != k[0] || q[1] % k[1] ||
        q[3] != k[3] || memcmp(k, v, 3 * sizeof *k) != 0)
        return false;
    rp_strided result = self->query, scores = self->query;
    result.shape[3] = v[3];
    scores.shape[3] = k[2];
    return self->out.data && is_like(&self->out, &result) && is_like(&self->gradient, &result) &&
           is_like(&self->of_query, &self->query) && is_like(&self->of_key, &self->key) &&
           is_like(&self->of_value, &self->value) &&
           (!self->bias.data ||
            (rp_type_is_float(self->bias.type) && rp_strided_is_real(&self->bias) &&
             rp_strided_broadcast(&self->bias, &scores)));
}

/* It may be padded, or have a last axis of one element. */
static bool has_log_sum(const attention *self)
{
    const rp_strided *it = &self->log_sum;
    return rp_strided_is_real(it) && it->rank >= 3 && rp_strided_count_from(it, 3) == 1 &&
           it->shape[0] == self->query.shape[0] && it->shape[1] == self->heads &&
           it->shape[2] >= self->queries;
}

static bool plan(rp_exam *exam)
{
    bool is_gradient = rp_ends_with(exam->name, "_backward");
    attention self = {rp_exam_input(exam, "query"),
                      rp_exam_input(exam, "key"),
                      rp_exam_input(exam, "value"),
                      rp_exam_input(exam, "attn_bias|attn_mask"),
                      rp_exam_output(exam, "result"),
                      rp_exam_output(exam, "result1"),
                      .is_causal = rp_exam_flag(exam, "is_causal", false)};
    if (is_gradient) {
        self.of_query = self.out;
        self.of_key = self.log_sum;
        self.of_value = rp_exam_output(exam, "result2");
        self.gradient = rp_exam_input(exam, "grad_out|grad_out_");
        self.out = rp_exam_input(exam, "out");
        self.log_sum = rp_exam_input(exam, "logsumexp");
    }
    if (rp_exam_number(exam, "dropout_p", 0) != 0 || !shapes_fit(&self)) return false;
    self.heads = self.query.shape[1], self.group = self.heads / self.key.shape[1];
    self.queries = self.query.shape[2], self.keys = self.key.shape[2];
    self.scale = rp_exam_number(exam, "scale", 1 / sqrt((double)self.key.shape[3]));
    self.unit = rp_unit_of(self.query.type);
    /* FlashAttention aligns the last query with the last key, and the others the first. */
    if (strstr(exam->name, "flash") && !strstr(exam->name, "cpu"))
        self.lead = (int64_t)self.keys - (int64_t)self.queries;
    if (!has_log_sum(&self) || !rp_exam_flag(exam, "compute_log_sumexp", true))
        self.log_sum = (rp_strided){0};
    if (is_gradient && (!self.log_sum.data || !self.gradient.data)) return false;
    add_rows(exam, self, false);
    if (is_gradient) add_rows(exam, self, true);
    return true;
}

static bool knows(const char *name)
{
    return rp_is_listed(name, "_scaled_dot_product_flash_attention* "
                              "_scaled_dot_product_efficient_attention* "
                              "_scaled_dot_product_cudnn_attention*");
}

const rp_call_oracle rp_oracle_of_attention = {"attention", knows, plan, .spreads_nan = true};
