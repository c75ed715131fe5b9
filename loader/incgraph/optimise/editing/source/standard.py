"""Says which standard header declares a name, for the most used names of namespace `std`.

This has to be a table. The library's own files declare `std::vector` in an internal header, such as
<bits/stl_vector.h>, which a program must not include. For a name that is missing here, a file keeps every
standard header that may declare it.
"""

_NAMES_BY_HEADER = {
    "algorithm": """all_of any_of none_of for_each find find_if find_if_not find_first_of count count_if
        mismatch equal search copy copy_if copy_n copy_backward fill fill_n transform generate remove_if
        replace replace_if reverse rotate shuffle unique partition sort stable_sort partial_sort nth_element
        is_sorted lower_bound upper_bound equal_range binary_search merge set_union set_difference
        set_intersection push_heap pop_heap make_heap min max minmax min_element max_element clamp
        lexicographical_compare""",
    "any": "any any_cast",
    "array": "array",
    "atomic": """atomic atomic_flag atomic_bool atomic_int atomic_thread_fence memory_order
        memory_order_relaxed memory_order_acquire memory_order_release memory_order_seq_cst""",
    "bitset": "bitset",
    "cctype": "isalnum isalpha isdigit islower isprint isspace isupper isxdigit tolower toupper",
    "chrono": "chrono",
    "cmath": "ceil cos exp fabs floor fmod isfinite isinf isnan log log2 log10 pow round sin sqrt tan",
    "complex": "complex",
    "condition_variable": "condition_variable condition_variable_any cv_status",
    "cstdarg": "va_list",
    "cstddef": "size_t ptrdiff_t nullptr_t max_align_t byte",
    "cstdint": """int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t
        intmax_t uintmax_t""",
    "cstdio": """FILE fclose fflush fgets fopen fprintf fputs fread fwrite printf puts rename snprintf sprintf
        sscanf vfprintf vsnprintf""",
    "cstdlib": "abort atoi calloc exit free getenv malloc qsort rand realloc strtod strtol strtoul strtoull",
    "cstring": "memchr memcmp memcpy memmove memset strchr strcmp strcpy strerror strlen strncmp",
    "ctime": "time time_t tm clock localtime gmtime strftime",
    "deque": "deque",
    "exception": "exception exception_ptr current_exception rethrow_exception terminate",
    "filesystem": "filesystem",
    "forward_list": "forward_list",
    "fstream": "fstream ifstream ofstream filebuf",
    "functional": "function bind ref cref reference_wrapper less greater equal_to invoke placeholders mem_fn",
    "future": "future promise async packaged_task shared_future",
    "initializer_list": "initializer_list",
    "iomanip": "setw setfill setprecision quoted put_time",
    "ios": "ios ios_base streamsize hex dec oct fixed boolalpha",
    "iostream": "cin cout cerr clog wcin wcout wcerr",
    "istream": "istream iostream ws",
    "iterator": """back_inserter front_inserter inserter distance advance next prev iterator_traits
        reverse_iterator make_move_iterator input_iterator_tag output_iterator_tag forward_iterator_tag
        bidirectional_iterator_tag random_access_iterator_tag""",
    "limits": "numeric_limits",
    "list": "list",
    "locale": "locale use_facet",
    "map": "map multimap",
    "memory": """unique_ptr shared_ptr weak_ptr make_unique make_shared enable_shared_from_this addressof
        allocator static_pointer_cast dynamic_pointer_cast""",
    "mutex": "mutex recursive_mutex lock_guard unique_lock scoped_lock once_flag call_once",
    "new": "bad_alloc nothrow launder",
    "numeric": "accumulate iota inner_product partial_sum gcd lcm",
    "optional": "optional nullopt make_optional",
    "ostream": "ostream endl flush",
    "queue": "queue priority_queue",
    "random": """mt19937 mt19937_64 minstd_rand minstd_rand0 random_device default_random_engine
        uniform_int_distribution uniform_real_distribution normal_distribution""",
    "regex": "regex smatch regex_match regex_search regex_replace",
    "set": "set multiset",
    "shared_mutex": "shared_mutex shared_lock",
    "span": "span",
    "sstream": "stringstream istringstream ostringstream stringbuf",
    "stack": "stack",
    "stdexcept": "runtime_error logic_error invalid_argument out_of_range length_error overflow_error",
    "streambuf": "streambuf",
    "string": "string wstring basic_string char_traits to_string stoi stol stoul stoull stod getline",
    "string_view": "string_view",
    "system_error": "error_code system_error errc",
    "thread": "thread this_thread",
    "tuple": "tuple make_tuple tie forward_as_tuple apply",
    "type_traits": """enable_if enable_if_t is_same is_same_v decay decay_t conditional conditional_t
        true_type false_type remove_reference remove_cv is_integral is_base_of is_convertible""",
    "typeinfo": "type_info bad_cast",
    "unordered_map": "unordered_map unordered_multimap",
    "unordered_set": "unordered_set unordered_multiset",
    "utility": "pair make_pair move forward swap exchange declval index_sequence",
    "variant": "variant visit holds_alternative get_if monostate",
    "vector": "vector",
}

HEADER_OF = {name: header for header, names in _NAMES_BY_HEADER.items() for name in names.split()}
HEADER_OF |= {f"basic_{name}": HEADER_OF[name] for name in HEADER_OF if name.endswith(("stream", "buf"))}

# <iosfwd> declares these, which is enough for a reference.
STREAM_TYPES = frozenset({"ios", "istream", "ostream", "iostream", "streambuf"}).union(
    _NAMES_BY_HEADER["fstream"].split(), _NAMES_BY_HEADER["sstream"].split()
)
STREAM_HEADERS = frozenset(HEADER_OF[name] for name in STREAM_TYPES)

_C_HEADERS = """assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg stddef stdint
    stdio stdlib string time wchar wctype"""
CXX_NAME_OF = {f"{name}.h": f"c{name}" for name in _C_HEADERS.split()}  # `stdio.h` is `cstdio` in C++.

HEADERS = frozenset({*_NAMES_BY_HEADER, *CXX_NAME_OF, *CXX_NAME_OF.values(), "iosfwd", "stdbool.h"})
