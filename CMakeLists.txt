cmake_minimum_required(VERSION 3.22)
project(tombola VERSION 0.1.0 DESCRIPTION "A Monte Carlo engine for SIMD CPUs and CUDA GPUs" LANGUAGES CXX)

option(TOMBOLA_ENGINE "Build the engine; without it the library needs only Boost's headers" ON)
option(TOMBOLA_CUDA "Build the CUDA backend if a toolkit is found" ON)
option(TOMBOLA_MPI "Share runs among MPI ranks if Open MPI is found" ON)
option(TOMBOLA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOMBOLA_INSTALL "Add the rules that install and package" ${PROJECT_IS_TOP_LEVEL})
option(TOMBOLA_WERROR "Treat warnings as errors" OFF)
option(TOMBOLA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  # The speed is in the kernels, which are compiled at run time. This builds in half the time.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1" CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

# How the project's own sources are compiled.
add_library(tombola_options INTERFACE)
target_compile_features(tombola_options INTERFACE cxx_std_20)
target_include_directories(tombola_options INTERFACE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
# Designated initialisers leave the other members at their defaults on purpose.
target_compile_options(tombola_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi
                       -ffp-contract=off $<$<BOOL:${TOMBOLA_WERROR}>:-Werror>)
if(TOMBOLA_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(tombola_options INTERFACE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
  target_link_options(tombola_options INTERFACE ${sanitizers})
endif()

if(TOMBOLA_ENGINE)
  include(cmake/engine.cmake)
endif()
include(cmake/library.cmake)
if(TOMBOLA_INSTALL)
  include(cmake/install.cmake)
endif()
if(TOMBOLA_TESTS AND TOMBOLA_ENGINE)
  enable_testing()
  add_subdirectory(tests)
endif()
