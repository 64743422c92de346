// Hears of each call that PyTorch makes, and describes it to the library of labels. It is compiled
// against the application's own PyTorch, by reprise_torch.py.
#include "labels.h"

#include <ATen/Context.h>
#include <ATen/core/function_schema.h>
#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>
#include <c10/core/GradMode.h>
#include <torch/version.h>

#include <cstring>
#include <exception>
#include <string>
#include <unordered_map>
#include <vector>

#define RELEASE (TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR)

namespace
{

const char *type_name(c10::ScalarType type)
{
    static const char *const names[][2] = {{"Bool", "bool"},
                                           {"Char", "i8"},
                                           {"Byte", "u8"},
                                           {"Short", "i16"},
                                           {"UInt16", "u16"},
                                           {"Int", "i32"},
                                           {"UInt32", "u32"},
                                           {"Long", "i64"},
                                           {"UInt64", "u64"},
                                           {"Half", "f16"},
                                           {"BFloat16", "bf16"},
                                           {"Float", "f32"},
                                           {"Double", "f64"},
                                           {"ComplexFloat", "c64"},
                                           {"ComplexDouble", "c128"},
                                           {"Float8_e4m3fn", "f8e4m3"},
                                           {"Float8_e5m2", "f8e5m2"}};
    const char *own = c10::toString(type);
    for (const auto &row : names)
        if (!std::strcmp(own, row[0])) return row[1];
    return nullptr;
}

// Others have no elements in memory, or run Python code when they are asked.
bool is_plain(const c10::TensorImpl &tensor)
{
    using Key = c10::DispatchKey;
    static const c10::DispatchKeySet others(
        {Key::Python, Key::Functionalize, Key::ZeroTensor, Key::Conjugate, Key::Negative});
    return !tensor.key_set().has_any(others) && tensor.has_storage() && !tensor.is_nested() &&
           !tensor.is_sparse() && !tensor.has_symbolic_sizes_strides() &&
           tensor.layout() == c10::kStrided && tensor.storage_initialized() && !tensor.is_meta();
}

// PyTorch passes a Python number as a tensor on the host.
bool describe_number(rp_label *label, const char *name, const c10::TensorImpl &tensor)
{
    if (!is_plain(tensor) || !tensor.is_cpu() || tensor.dim()) return false;
    const void *data = tensor.data();
    double real;
    int64_t integer;
    switch (c10::typeMetaToScalarType(tensor.dtype())) {
    case c10::kDouble: real = *static_cast<const double *>(data); break;
    case c10::kFloat: real = *static_cast<const float *>(data); break;
    case c10::kBool:
        integer = *static_cast<const bool *>(data);
        return reprise_label_integers(label, name, &integer, 1), true;
    case c10::kLong:
        integer = *static_cast<const int64_t *>(data);
        return reprise_label_integers(label, name, &integer, 1), true;
    default: return false;
    }
    return reprise_label_reals(label, name, &real, 1), true;
}

void describe_tensor(rp_label *label, const char *name, bool is_output,
                     const c10::TensorImpl &tensor)
{
    if (&tensor == c10::UndefinedTensorImpl::singleton()) return;
    rp_label_tensor it = {"bytes", 0, 0, nullptr, nullptr};
    try {
        if (!is_output && tensor.is_wrapped_number() && describe_number(label, name, tensor))
            return;
        const char *type = type_name(c10::typeMetaToScalarType(tensor.dtype()));
        if (type && is_plain(tensor))
            it = {type, reinterpret_cast<uintptr_t>(tensor.data()), tensor.sizes().size(),
                  tensor.sizes().data(), tensor.strides().data()};
        if (!is_output) describe_number(label, name, tensor);
    } catch (const std::exception &) {
        it.address = 0;
    }
    reprise_label_tensor(label, name, is_output, &it);
}

// A tensor, or each one of a list as NAME[PLACE].
void describe_tensors(rp_label *label, const char *name, bool is_output, const c10::IValue &value)
{
    if (value.isTensor())
        return describe_tensor(label, name, is_output, *value.toTensor().unsafeGetTensorImpl());
    if (!value.isList()) return;
    c10::ArrayRef<c10::IValue> items = value.toListRef();
    for (size_t i = 0; i < items.size(); i++)
        if (items[i].isTensor())
            describe_tensors(label, (name + ("[" + std::to_string(i) + "]")).c_str(), is_output,
                             items[i]);
}

void describe_numbers(rp_label *label, const char *name, c10::ArrayRef<c10::IValue> items)
{
    std::vector<int64_t> integers;
    std::vector<double> reals;
    for (const c10::IValue &item : items) {
        if (item.isInt() || item.isBool())
            integers.push_back(item.isInt() ? item.toInt() : item.toBool());
        else if (!item.isDouble())
            return item.isScalar() ? reprise_label_text(label, name, "unknown") : void();
        reals.push_back(item.isDouble() ? item.toDouble() : static_cast<double>(integers.back()));
    }
    if (integers.size() == items.size())
        reprise_label_integers(label, name, integers.data(), integers.size());
    else
        reprise_label_reals(label, name, reals.data(), reals.size());
}

void describe_input(rp_label *label, const char *name, const c10::IValue &value)
{
    describe_tensors(label, name, false, value);
    if (value.isString())
        reprise_label_text(label, name, value.toStringRef().c_str());
    else
        describe_numbers(label, name,
                         value.isList() ? value.toListRef()
                                        : c10::ArrayRef<c10::IValue>(&value, 1));
}

// What the application lets a product do in place of f32 arithmetic.
void describe_precision(rp_label *label, bool is_convolution)
{
    at::Context &context = at::globalContext();
#if RELEASE >= 210
    auto precision = [&](at::Float32Op op) {
        return context.float32Precision(at::Float32Backend::CUDA, op) == at::Float32Precision::TF32;
    };
    int64_t tf32 =
        precision(at::Float32Op::MATMUL) || (is_convolution && precision(at::Float32Op::CONV));
    auto allowed = at::CuBLASReductionOption::AllowReducedPrecisionWithSplitK;
#elif RELEASE == 209
    int64_t tf32 = context.float32Precision("cuda", "matmul") == "tf32" ||
                   (is_convolution && context.float32Precision("cuda", "conv") == "tf32");
    bool allowed = true;
#else
    int64_t tf32 = context.allowTF32CuBLAS() || (is_convolution && context.allowTF32CuDNN());
    bool allowed = true;
#endif
    int64_t f16 = context.allowFP16ReductionCuBLAS() == allowed;
    int64_t bf16 = context.allowBF16ReductionCuBLAS() == allowed;
    reprise_label_integers(label, "allow_tf32", &tf32, 1);
    reprise_label_integers(label, "allow_f16_reduction", &f16, 1);
    reprise_label_integers(label, "allow_bf16_reduction", &bf16, 1);
#if RELEASE >= 207
    int64_t narrow = context.allowFP16AccumulationCuBLAS();
    if (narrow) reprise_label_integers(label, "allow_f16_accumulation", &narrow, 1);
#endif
}

bool contains_any(const std::string &text, std::initializer_list<const char *> parts)
{
    for (const char *part : parts)
        if (text.find(part) != std::string::npos) return true;
    return false;
}

struct Parameter {
    std::string name;
    bool is_read, is_output; // one that is returned is an output as a result
};

struct Operator {
    std::vector<Parameter> parameters;
    bool is_product, is_convolution;
};

const Operator *operator_of(const at::RecordFunction &call)
{
    static thread_local auto *known = new std::unordered_map<std::string, Operator>;
    auto name = call.operator_name();
    if (!name) return nullptr;
    auto [entry, is_new] = known->try_emplace(name->name + "." + name->overload_name);
    Operator &it = entry->second;
    if (!is_new) return &it;
    c10::FunctionSchema schema = *call.operator_schema();
    bool returns_argument = false;
    for (const c10::Argument &result : schema.returns())
        returns_argument |= result.alias_info() && result.alias_info()->isWrite();
    bool overwrites = contains_any(entry->first, {"copy_.", "::fill_.", "zero_.", "::normal_.",
                                                  "::uniform_.", "::bernoulli_.", "::random_."});
    for (const c10::Argument &argument : schema.arguments()) {
        bool written = argument.alias_info() && argument.alias_info()->isWrite();
        it.parameters.push_back({argument.name(), !written || !(overwrites || argument.is_out()),
                                 written && !returns_argument});
    }
    it.is_convolution = contains_any(entry->first, {"convolution"});
    it.is_product = contains_any(entry->first, {"mm.", "mm_", "mv.", "mv_", "dot."});
    return &it;
}

struct Open : at::ObserverContext {
    explicit Open(rp_label *begun) : label(begun) {}
    rp_label *label;
    int exceptions = std::uncaught_exceptions();
};

std::unique_ptr<at::ObserverContext> begin_function(const at::RecordFunction &call)
{
    // The engine's function is round a gradient and the sums that follow it.
    static const char GRADIENT[] = "autograd::engine::evaluate_function: ";
    const char *name = call.name();
    if (call.isAsync() || !std::strncmp(name, "profiler::", std::strlen("profiler::")) ||
        !std::strcmp(name, "PythonDispatchMode") || !std::strcmp(name, "PythonSubclass"))
        return nullptr;
    if (!std::strncmp(name, GRADIENT, sizeof GRADIENT - 1))
        return std::make_unique<Open>(
            reprise_label_begin(name + sizeof GRADIENT - 1, RP_LABEL_GRADIENT, false));

    const Operator *known = operator_of(call);
    rp_label *label = reprise_label_begin(name, known ? RP_LABEL_OPERATOR : RP_LABEL_FUNCTION,
                                          c10::GradMode::is_enabled());
    auto open = std::make_unique<Open>(label);
    if (call.seqNr() >= 0)
        reprise_label_forward(label, at::RecordFunction::currentThreadId(), call.seqNr());
    c10::ArrayRef<const c10::IValue> inputs = call.inputs();
    for (size_t i = 0; i < inputs.size(); i++) {
        if (!known || i >= known->parameters.size()) {
            describe_tensors(label, ("input" + std::to_string(i)).c_str(), false, inputs[i]);
            continue;
        }
        const Parameter &parameter = known->parameters[i];
        if (parameter.is_read) describe_input(label, parameter.name.c_str(), inputs[i]);
        if (parameter.is_output) describe_tensors(label, parameter.name.c_str(), true, inputs[i]);
    }
    if (known && (known->is_product || known->is_convolution))
        describe_precision(label, known->is_convolution);
    return open;
}

std::unique_ptr<at::ObserverContext> begin_other(const at::RecordFunction &call)
{
    if (call.scope() == at::RecordScope::USER_SCOPE)
        return std::make_unique<Open>(reprise_label_begin(call.name(), RP_LABEL_RANGE, false));
    reprise_label_backward(call.forwardThreadId(), call.seqNr());
    return nullptr;
}

void end(const at::RecordFunction &call, at::ObserverContext *context)
{
    if (!context) return;
    const Open &open = *static_cast<Open *>(context);
    size_t outputs = reprise_label_has_steps(open.label) ? call.outputs().size() : 0;
    for (size_t i = 0; i < outputs; i++)
        describe_tensors(open.label, (i ? "result" + std::to_string(i) : "result").c_str(), true,
                         call.outputs()[i]);
    reprise_label_end(open.label, std::uncaught_exceptions() <= open.exceptions);
}

} // namespace

extern "C" void reprise_torch_listen()
{
    using Scope = at::RecordScope;
    at::addGlobalCallback(at::RecordFunctionCallback(begin_function, end)
                              .needsInputs(true)
                              .needsOutputs(true)
                              .scopes({Scope::FUNCTION}));
    // With no inputs: a gradient that is held elsewhere is copied where it would be taken.
    at::addGlobalCallback(at::RecordFunctionCallback(begin_other, end)
                              .scopes({Scope::BACKWARD_FUNCTION, Scope::USER_SCOPE}));
}

extern "C" void reprise_torch_describe(rp_label *label, const char *name, bool is_output,
                                       const c10::TensorImpl *tensor)
{
    describe_tensor(label, name, is_output, *tensor);
}
