/* What main() needs: files, device memory, and comparing results. */
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <vector>

#ifdef __NVCC__
#define REPRO_GPU(name) cuda##name
#else
#define REPRO_GPU(name) hip##name
#endif
#define REPRO_CALL(call) repro::require(REPRO_GPU(call), #call)

namespace repro
{

typedef std::vector<unsigned char> bytes;

inline void require(REPRO_GPU(Error_t) status, const char *call)
{
    if (status == REPRO_GPU(Success)) return;
    std::printf("FAILED: %s: %s\n", call, REPRO_GPU(GetErrorString)(status));
    std::exit(1);
}

/* The data of a .npy file is at its end. */
inline bytes load(const char *path, size_t size)
{
    bytes data(size);
    std::FILE *file = std::fopen(path, "rb");
    if (!file || std::fseek(file, -(long)size, SEEK_END) ||
        std::fread(data.data(), 1, size, file) != size) {
        std::printf("cannot read %s: run this in the folder that holds it\n", path);
        std::exit(2);
    }
    std::fclose(file);
    return data;
}

inline bytes repeat(const bytes &element, size_t size)
{
    bytes data(size);
    for (size_t i = 0; i < size; i++)
        data[i] = element[i % element.size()];
    return data;
}

inline char *upload(const bytes &data)
{
    void *memory;
    REPRO_CALL(Malloc(&memory, data.size() + 1));
    REPRO_CALL(Memcpy(memory, data.data(), data.size(), REPRO_GPU(MemcpyHostToDevice)));
    return (char *)memory;
}

inline bytes download(const char *memory, size_t size)
{
    bytes data(size);
    REPRO_CALL(Memcpy(data.data(), memory, size, REPRO_GPU(MemcpyDeviceToHost)));
    return data;
}

inline void point(unsigned char *argument, const char *address)
{
    std::memcpy(argument, &address, sizeof address);
}

template <size_t Index, class... P>
typename std::tuple_element<Index, std::tuple<P...>>::type &argument(void (*)(P...), void **all)
{
    return *(typename std::tuple_element<Index, std::tuple<P...>>::type *)all[Index];
}

/* As grid.sync() needs. The arguments end with a null pointer. False if it was not launched. */
template <class... P, size_t Count>
bool launch_whole_grid(void (*kernel)(P...), dim3 grid, dim3 block, unsigned shared,
                       void *(&arguments)[Count])
{
    if (Count <= sizeof...(P))
        std::puts("if the kernel synchronises its grid, add its default arguments to main()");
    else if (REPRO_GPU(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments,
                                                shared, 0) == REPRO_GPU(Success))
        return true;
    (void)REPRO_GPU(GetLastError)();
    return false;
}

/* An element has `parts` numbers of `size` bytes each; an integer has no fraction. */
struct format {
    int parts, size;
    bool is_signed;
    int fraction_bits, bias;
    uint64_t largest, last_number; /* without the sign: finite, and not NaN */
};

struct number {
    long double value;
    long double rank; /* neighbours are 1 apart */
    uint64_t bits;
};

inline number read(const format &type, const bytes &data, size_t index)
{
    uint64_t bits = 0, sign = 1ULL << (8 * type.size - 1);
    std::memcpy(&bits, &data[index * type.size], type.size);
    bool negative = type.is_signed && (bits & sign);
    if (!type.fraction_bits) {
        long double value = bits - (negative ? 2.0L * sign : 0);
        return {value, value, bits};
    }
    uint64_t code = bits & (sign - 1), one = 1ULL << type.fraction_bits;
    int exponent = (int)(code >> type.fraction_bits);
    long double value = std::ldexp((long double)(exponent ? one + code % one : code),
                                   (exponent ? exponent : 1) - type.bias - type.fraction_bits);
    if (code > type.largest) value = code > type.last_number ? NAN : INFINITY;
    return {negative ? -value : value, negative ? -(long double)code : code, bits};
}

/* An element passes within `ulp` steps, or within atol + rtol * |expected|. With `rms`, numbers
 * that are finite pass if their errors' root mean square is within it. */
struct rule {
    uint64_t ulp;
    double atol, rtol, rms;
    bool by_value;
};

inline bool check(const char *name, const format &type, const rule &bound, const bytes &expected,
                  const bytes &actual)
{
    size_t count = expected.size() / type.size / type.parts, bad = 0, first = 0;
    long double squares = 0;
    for (size_t i = 0; i < count; i++) {
        long double error = 0, size = 0, steps = 0;
        for (size_t part = i * type.parts; part < (i + 1) * type.parts; part++) {
            number e = read(type, expected, part), a = read(type, actual, part);
            if (std::isfinite(e.value)) size = std::hypot(size, e.value);
            if (e.bits == a.bits || (std::isnan(e.value) && std::isnan(a.value))) continue;
            bool numbers = !std::isnan(e.value) && !std::isnan(a.value);
            error = numbers ? std::hypot(error, a.value - e.value) : INFINITY;
            steps = numbers ? std::fmax(std::fmax(steps, 1), std::fabs(a.rank - e.rank)) : INFINITY;
        }
        squares += error * error;
        bool passes = bound.by_value ? error <= bound.atol + bound.rtol * size : steps <= bound.ulp;
        if (!passes && !bad++) first = i;
    }
    if (bound.rms && std::sqrt(squares / count) <= bound.rms) bad = 0;
    if (bad)
        std::printf("%s: %zu of %zu are wrong; [%zu] is %.17Lg, and should be %.17Lg\n", name, bad,
                    count, first, read(type, actual, first * type.parts).value,
                    read(type, expected, first * type.parts).value);
    return !bad;
}

inline bool check_fingerprint(const char *name, uint64_t expected, bytes actual)
{
    uint64_t sum = 0;
    actual.resize((actual.size() + 7) / 8 * 8);
    for (size_t i = 0; i < actual.size() / 8; i++) {
        uint64_t word;
        std::memcpy(&word, &actual[8 * i], 8);
        word += (i + 1) * 0x9e3779b97f4a7c15ULL;
        word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9ULL;
        word = (word ^ (word >> 27)) * 0x94d049bb133111ebULL;
        sum += word ^ (word >> 31);
    }
    if (sum != expected) std::printf("%s: its bits are not the golden's\n", name);
    return sum == expected;
}

} // namespace repro
