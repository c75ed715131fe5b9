"""The suffixes of C and C++ files, and the headers of the language, the operating system and incgraph."""

from incgraph.facts import SOURCE_SUFFIXES

HEADER_SUFFIXES = frozenset(
    {".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tcc", ".tpp", ".txx"}
)
MODULE_SUFFIXES = frozenset({".cppm", ".ccm", ".cxxm", ".ixx", ".mpp"})
CODE_SUFFIXES = HEADER_SUFFIXES | SOURCE_SUFFIXES | MODULE_SUFFIXES
# Other languages use these too, so such a file is code only if it is named or included.
FRAGMENT_SUFFIXES = frozenset({".inc", ".def", ".ino"})

_C = """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time
uchar wchar wctype"""
_POSIX = """aio alloca byteswap cpio dirent dlfcn elf endian err error execinfo fcntl features fmtmsg
fnmatch ftw getopt glob grp iconv ifaddrs langinfo libgen libintl link malloc memory monetary mqueue netdb
nl_types paths poll pthread pty pwd regex sched search semaphore spawn strings sysexits syslog tar termios
ucontext ulimit unistd utime utmp utmpx wordexp arpa/inet net/if netinet/in netinet/tcp sys/epoll sys/file
sys/ioctl sys/ipc sys/mman sys/msg sys/param sys/prctl sys/resource sys/select sys/sem sys/shm sys/socket
sys/stat sys/statvfs sys/syscall sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait"""
_PLATFORMS = """arm_neon conio cpuid crtdbg cxxabi direct emmintrin immintrin intrin io omp process tchar
unwind windows winsock2 ws2tcpip x86intrin xmmintrin"""
_CPP = """algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex concepts
condition_variable coroutine deque exception execution expected filesystem flat_map flat_set format
forward_list fstream functional future generator initializer_list iomanip ios iosfwd iostream istream
iterator latch limits list locale map mdspan memory memory_resource mutex new numbers numeric optional
ostream print queue random ranges ratio regex scoped_allocator semaphore set shared_mutex source_location
span spanstream sstream stack stacktrace stdexcept stdfloat stop_token streambuf string string_view
strstream syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set
utility valarray variant vector version"""

_C_HEADERS = {f"{name}.h" for name in _C.split()}

LANGUAGE = frozenset({*_C_HEADERS, *_CPP.split(), *(f"c{name}" for name in _C.split())})
"""The headers that the C and C++ standards define."""
C_LIBRARY = frozenset({*_C_HEADERS, *(f"{name}.h" for name in _POSIX.split())})
"""The headers of a C library on Unix."""
STANDARD = LANGUAGE | C_LIBRARY | {f"{name}.h" for name in _PLATFORMS.split()}
"""Both of those, and the best-known headers of compilers and of Windows."""
SYSTEM_FOLDER_NAMES = frozenset({"sys", "net", "netinet", "arpa", "bits", "mach", "machine"})
"""The folders with which the names of the operating system's headers begin, as in `<sys/stat.h>`."""
STANDARD_MODULES = frozenset({"std", "std.compat"})

PCH_SIGNATURE = "// Written by `incgraph pch`."
"""The first line of the header that `pch --write` makes."""
