#include "inject/labels/python.h"

#include "base/text.h"
#include "inject/labels/labels.h"

#include <dlfcn.h>
#include <search.h>
#include <string.h>
#include <sys/types.h>

/* What is used of the C API, which these have had since Python 3.10, and all but the last. An
 * object is a pointer to void, so that no header is needed and one build serves every release. */
/* clang-format off */
#define PYTHON_CALLS(X) \
    X(int, Py_IsInitialized, (void)) X(void *, PyGILState_GetThisThreadState, (void)) \
    X(int, PyGILState_Check, (void)) X(int, PyGILState_Ensure, (void)) \
    X(void, PyGILState_Release, (int)) X(int, PyGC_Disable, (void)) X(int, PyGC_Enable, (void)) \
    X(void, PyErr_Fetch, (void **, void **, void **)) X(void, PyErr_Clear, (void)) \
    X(void, PyErr_Restore, (void *, void *, void *)) X(void, Py_IncRef, (void *)) \
    X(void, Py_DecRef, (void *)) X(void *, PyEval_GetFrame, (void)) \
    X(void *, PyFrame_GetBack, (void *)) X(void *, PyFrame_GetCode, (void *)) \
    X(int, PyFrame_GetLineNumber, (void *)) X(void *, PyObject_Type, (void *)) \
    X(int, PyType_IsSubtype, (void *, void *)) X(void *, PyObject_GenericGetAttr, (void *, void *)) \
    X(void *, PyObject_GetAttrString, (void *, const char *)) \
    X(void *, PyObject_GetItem, (void *, void *)) X(int, PySequence_Contains, (void *, void *)) \
    X(int, PyDict_Next, (void *, ssize_t *, void **, void **)) \
    X(const char *, PyUnicode_AsUTF8, (void *)) X(void *, PyUnicode_InternFromString, (const char *)) \
    X(void *, PyWeakref_NewRef, (void *, void *)) X(void *, PyObject_CallNoArgs, (void *)) \
    X(void *, PyFrame_GetVar, (void *, void *))
/* clang-format on */

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define DECLARE(type, name, parameters) type(*name) parameters;
    PYTHON_CALLS(DECLARE)
} py;

enum { MOST_MODULES = 64, MOST_CONTAINERS_BETWEEN = 4 };

static const char WRAPPED[] = "_orig_mod";

/* All but the first are under the interpreter's lock. */
static void *_Atomic module_class;
static const char *framework_folder;
static void *self_name, *children_name;
static void *last_model; /* a weak reference */
static rp_arena *arena;
static void *known_code;

void reprise_labels_read_python(void *of_modules, const char *folder)
{
    static const struct {
        const char *name;
        void *field;
    } rows[] = {
#define ROW(type, name, parameters) {#name, &py.name},
        PYTHON_CALLS(ROW)};
    for (size_t i = 0; i < RP_COUNT(rows); i++) {
        void *symbol = dlsym(RTLD_DEFAULT, rows[i].name);
        memcpy(rows[i].field, &symbol, sizeof symbol);
        if (symbol || i + 1 == RP_COUNT(rows)) continue;
        reprise_labels_fail("scopes and source lines need CPython 3.10 or later");
        return;
    }
    arena = rp_arena_new();
    framework_folder = rp_format(arena, "%s/", folder);
    self_name = py.PyUnicode_InternFromString("self");
    children_name = py.PyUnicode_InternFromString("_modules");
    module_class = of_modules;
}

/* A copy of a text attribute; empty if there is none. */
static const char *text_of(rp_arena *owner, void *object, const char *attribute)
{
    void *value = py.PyObject_GetAttrString(object, attribute);
    const char *text = value ? py.PyUnicode_AsUTF8(value) : NULL;
    text = rp_format(owner, "%s", text ? text : "");
    py.Py_DecRef(value);
    py.PyErr_Clear();
    return text;
}

typedef struct {
    void *code;       /* is kept alive, so that no other takes its address */
    const char *file; /* NULL unless the user would recognise it */
    bool has_self;
} code_facts;

static int compare_code(const void *a, const void *b)
{
    return RP_COMPARE((uintptr_t)((const code_facts *)a)->code,
                      (uintptr_t)((const code_facts *)b)->code);
}

static bool is_users_file(const char *path)
{
    return !rp_starts_with(path, framework_folder) && !strstr(path, "/torchinductor_") &&
           !strstr(path, "/triton/runtime/") && !rp_starts_with(path, "<eval_with_key") &&
           !rp_ends_with(path, "/reprise_torch.py");
}

static const code_facts *facts_of(void *code)
{
    const code_facts **known = tfind(&(code_facts){.code = code}, &known_code, compare_code);
    if (known) return *known;
    code_facts *facts = RP_NEW(arena, code_facts, 1);
    const char *path = text_of(arena, code, "co_filename");
    void *names = py.PyObject_GetAttrString(code, "co_varnames");
    *facts = (code_facts){code, is_users_file(path) ? basename(path) : NULL,
                          names && py.PySequence_Contains(names, self_name) == 1};
    /* Before 3.12, reading one variable copies them all, which keeps tensors alive for longer.
     * That function holds its own to its end anyway. */
    if (!py.PyFrame_GetVar)
        facts->has_self &= rp_same_text(text_of(arena, code, "co_name"), "_call_impl");
    py.Py_DecRef(names);
    py.Py_IncRef(code);
    if (!tsearch(facts, &known_code, compare_code)) rp_out_of_memory();
    return facts;
}

static bool is_module(void *object)
{
    void *type = py.PyObject_Type(object);
    bool found = py.PyType_IsSubtype(type, module_class);
    py.Py_DecRef(type);
    return found;
}

/* Or NULL. The frame keeps it alive. */
static void *module_of(void *frame)
{
    void *variables = py.PyFrame_GetVar ? NULL : py.PyObject_GetAttrString(frame, "f_locals");
    void *self = py.PyFrame_GetVar ? py.PyFrame_GetVar(frame, self_name)
                 : variables       ? py.PyObject_GetItem(variables, self_name)
                                   : NULL;
    void *module = self && is_module(self) ? self : NULL;
    py.Py_DecRef(self);
    py.Py_DecRef(variables);
    py.PyErr_Clear();
    return module;
}

typedef struct {
    char source[RP_LONGEST_LABEL];
    void *modules[MOST_MODULES + 1]; /* innermost first */
    size_t count;
} stack_facts;

static void read_stack(stack_facts *out)
{
    void *frame = py.PyEval_GetFrame();
    for (py.Py_IncRef(frame); frame;) {
        void *code = py.PyFrame_GetCode(frame), *back = py.PyFrame_GetBack(frame);
        const code_facts *facts = facts_of(code);
        if (!*out->source && facts->file)
            snprintf(out->source, sizeof out->source, "%s:%d", facts->file,
                     py.PyFrame_GetLineNumber(frame));
        void *module = facts->has_self && out->count < MOST_MODULES ? module_of(frame) : NULL;
        if (module && (!out->count || out->modules[out->count - 1] != module))
            out->modules[out->count++] = module;
        py.Py_DecRef(code);
        py.Py_DecRef(frame);
        frame = back;
    }
}

typedef struct {
    char text[RP_LONGEST_LABEL];
    size_t length;
} module_path;

static void append(module_path *path, const char *name)
{
    if (!name || rp_same_text(name, WRAPPED)) return;
    snprintf(path->text + path->length, sizeof path->text - path->length, "%s%s",
             path->length ? "." : "", name);
    path->length = strlen(path->text);
}

/* A wrapper of torch.compile goes by the module that it wraps. */
static void append_class(module_path *path, void *module)
{
    RP_SCRATCH(scratch);
    void *children = py.PyObject_GenericGetAttr(module, children_name), *name, *child;
    if (!children) py.PyErr_Clear();
    for (ssize_t at = 0; children && py.PyDict_Next(children, &at, &name, &child);)
        if (rp_same_text(py.PyUnicode_AsUTF8(name), WRAPPED)) module = child;
    void *type = py.PyObject_Type(module);
    append(path, text_of(scratch, type, "__name__"));
    py.Py_DecRef(type);
    py.Py_DecRef(children);
}

/* Sets `names[0]` to `names[depth]`, from the inside out. */
static bool find_at_depth(void *outer, void *wanted, size_t depth, void **names)
{
    void *children = py.PyObject_GenericGetAttr(outer, children_name), *child;
    if (!children) py.PyErr_Clear();
    bool found = false;
    for (ssize_t at = 0;
         children && !found && py.PyDict_Next(children, &at, &names[depth], &child);)
        found = depth ? find_at_depth(child, wanted, depth - 1, names) : child == wanted;
    py.Py_DecRef(children);
    return found;
}

/* Lists and dictionaries of modules are in the path, but never on the stack. */
static bool append_way(module_path *path, void *outer, void *inner)
{
    void *names[MOST_CONTAINERS_BETWEEN + 1];
    for (size_t depth = 0; depth < RP_COUNT(names); depth++) {
        if (!find_at_depth(outer, inner, depth, names)) continue;
        for (size_t i = depth + 1; i--;)
            append(path, py.PyUnicode_AsUTF8(names[i]));
        return true;
    }
    return false;
}

/* As named_modules gives it. The model itself, and a module outside it, go by their classes. */
static void write_path(const stack_facts *stack, module_path *path)
{
    size_t lengths[MOST_MODULES + 1] = {0}; /* of each module's path; they share the text */
    for (size_t inner = stack->count - 1; inner--;) {
        size_t outer = inner + 1;
        for (; outer < stack->count; outer++) {
            module_path tried = *path;
            tried.text[tried.length = RP_MIN(lengths[outer], path->length)] = '\0';
            if (!append_way(&tried, stack->modules[outer], stack->modules[inner])) continue;
            *path = tried;
            break;
        }
        if (outer == stack->count) append_class(path, stack->modules[inner]);
        lengths[inner] = path->length;
    }
    if (!path->length) append_class(path, stack->modules[0]);
}

/* A part of a model may be called by itself, as a checkpoint does. */
static void relate_to_last_model(stack_facts *stack)
{
    void *model = last_model ? py.PyObject_CallNoArgs(last_model) : NULL;
    void *outermost = stack->modules[stack->count - 1];
    bool is_other = model != outermost;
    if (is_other && model && is_module(model) && append_way(&(module_path){0}, model, outermost)) {
        stack->modules[stack->count++] = model;
    } else if (is_other && stack->count > 1) {
        py.Py_DecRef(last_model);
        last_model = py.PyWeakref_NewRef(outermost, NULL);
    }
    py.Py_DecRef(model);
}

static const rp_place *find_place(const rp_place *outer)
{
    stack_facts stack = {0};
    module_path path = {0};
    read_stack(&stack);
    if (stack.count) {
        relate_to_last_model(&stack);
        write_path(&stack, &path);
    }
    return rp_place_keep(path.length ? path.text : outer->scope,
                         *stack.source ? stack.source : outer->source);
}

static bool has_python(void)
{
    return module_class && py.Py_IsInitialized() && py.PyGILState_GetThisThreadState();
}

const rp_place *rp_python_place(const rp_place *outer)
{
    if (!has_python()) return outer;
    void *error[3];
    int lock = py.PyGILState_Ensure();
    /* A collection would run the application's finalisers here. */
    bool collects = py.PyGC_Disable();
    py.PyErr_Fetch(&error[0], &error[1], &error[2]);
    const rp_place *place = find_place(outer);
    py.PyErr_Restore(error[0], error[1], error[2]);
    if (collects) py.PyGC_Enable();
    py.PyGILState_Release(lock);
    return place;
}

bool rp_python_is_running(void)
{
    return has_python() && py.PyGILState_Check();
}
