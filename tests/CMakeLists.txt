find_package(GTest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS *.cpp core/*.cpp experiments/*.cpp library/*.cpp samplers/*.cpp tools/*.cpp)
add_executable(tombola_tests ${test_sources})
tombola_join_folders(tombola_tests ${test_sources})
target_link_libraries(tombola_tests PRIVATE tombola_core tombola::tombola GTest::gtest_main GTest::gmock Boost::headers
                      HDF5::HDF5 nlohmann_json::nlohmann_json)
target_compile_definitions(tombola_tests PRIVATE "TOMBOLA_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
# The work is in the kernels, so optimising the tests would only slow the build.
target_compile_options(tombola_tests PRIVATE -O0)
# The linker keeps the first copy of each template, which must be the engine's optimised one.
target_link_options(tombola_tests PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:tombola_core>,--no-whole-archive")
set_target_properties(tombola_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(tombola_tests tombola)

# cuRAND's host library is the oracle for Philox and Sobol, and needs no GPU.
if(cuda_root)
  find_library(TOMBOLA_CURAND curand HINTS "${cuda_root}" PATH_SUFFIXES lib64 lib)
endif()
if(cuda_root AND TOMBOLA_CURAND)
  target_link_libraries(tombola_tests PRIVATE "${TOMBOLA_CURAND}")
  target_include_directories(tombola_tests SYSTEM PRIVATE "${TOMBOLA_CUDA_INCLUDE}")
  target_compile_definitions(tombola_tests PRIVATE TOMBOLA_CURAND)
endif()

# The library's calls on a device are compiled if there is a toolkit, and run if there is a GPU.
if(cuda_root AND TOMBOLA_NVCC)
  set(CMAKE_CUDA_COMPILER "${TOMBOLA_NVCC}")
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to compile the library's tests for")
  endif()
  enable_language(CUDA)
  add_library(tombola_device_calls STATIC library/device_calls.cu)
  target_link_libraries(tombola_device_calls PRIVATE tombola::headers)
  target_include_directories(tombola_device_calls PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(tombola_device_calls PRIVATE $<$<BOOL:${TOMBOLA_WERROR}>:--Werror=all-warnings>)
  set_target_properties(tombola_device_calls PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(tombola_tests PRIVATE tombola_device_calls)
  target_compile_definitions(tombola_tests PRIVATE TOMBOLA_DEVICE_CALLS)
endif()

set(TOMBOLA_TEST_CACHE "${PROJECT_BINARY_DIR}/test-cache" CACHE PATH "The tests' compile cache")
include(GoogleTest)
# These suites make long kernels of plain arithmetic, which compile in half the time at -O1. The examples
# and the manual's snippets run the same features at the usual level.
set(long_kernels "Derivatives.*:Steps.*:Rare.*")
gtest_discover_tests(tombola_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-${long_kernels}"
                     PROPERTIES ENVIRONMENT "TOMBOLA_CACHE=${TOMBOLA_TEST_CACHE}")
gtest_discover_tests(tombola_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "${long_kernels}"
                     PROPERTIES ENVIRONMENT "TOMBOLA_CACHE=${TOMBOLA_TEST_CACHE}"
                                ENVIRONMENT_MODIFICATION "TOMBOLA_CPU_FLAGS=set:-march=native -O1")

# These need the Python tools that tools/setup --python installs.
set(python "${PROJECT_BINARY_DIR}/venv/bin/python")
if(EXISTS "${python}")
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name "${file}" NAME_WE)
    add_test(NAME "Python.${name}" COMMAND "${python}" -m pytest -q "${file}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties("Python.${name}" PROPERTIES COST 100 ENVIRONMENT "TOMBOLA_CACHE=${TOMBOLA_TEST_CACHE}"
                         ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
  endforeach()
endif()
