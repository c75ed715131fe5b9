"""The headers of C and C++, by the standard that brought each."""

C = {
    "c99": """assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h
        setjmp.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h tgmath.h time.h
        wchar.h wctype.h""",
    "c11": "stdalign.h stdatomic.h stdnoreturn.h threads.h uchar.h",
    "c17": "",
    "c2x": "stdbit.h stdckdint.h",
}
CXX = {
    "c++11": """algorithm array atomic bitset cassert cctype cerrno cfenv cfloat chrono cinttypes climits
        clocale cmath codecvt complex condition_variable csetjmp csignal cstdarg cstddef cstdint cstdio
        cstdlib cstring ctime cuchar cwchar cwctype deque exception forward_list fstream functional future
        initializer_list iomanip ios iosfwd iostream istream iterator limits list locale map memory mutex new
        numeric ostream queue random ratio regex scoped_allocator set sstream stack stdexcept streambuf string
        system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray
        vector""",
    "c++14": "shared_mutex",
    "c++17": "any charconv execution filesystem memory_resource optional string_view variant",
    "c++20": """barrier bit compare concepts coroutine format latch numbers ranges semaphore source_location
        span stop_token syncstream version""",
    "c++2b": "expected flat_map flat_set generator mdspan print spanstream stacktrace stdatomic.h stdfloat",
    "c++26": "contracts debugging hazard_pointer hive inplace_vector linalg meta rcu simd text_encoding",
}


def up_to(standard):
    language = C if standard in C else CXX
    names = [*language]
    return " ".join(language[name] for name in names[: names.index(standard) + 1]).split()
