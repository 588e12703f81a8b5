# The engine, and the tombola command.
enable_language(C)  # FindHDF5 needs it.
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# Only the toolkit's headers are needed to build; its libraries are loaded at run time.
if(TOMBOLA_CUDA)
  find_program(TOMBOLA_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(TOMBOLA_NVCC)
    file(REAL_PATH "${TOMBOLA_NVCC}" nvcc)
    get_filename_component(nvcc_root "${nvcc}/../.." ABSOLUTE)
  endif()
  find_path(TOMBOLA_CUDA_INCLUDE nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH ${nvcc_root}
            PATHS /usr/local/cuda PATH_SUFFIXES include)
endif()

include(cmake/generated.cmake)
file(GLOB core_sources CONFIGURE_DEPENDS core/*/*.cpp core/backend/cpu/*.cpp core/front/outputs/*.cpp
      core/formats/report/*.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS core/backend/cuda/*.cpp)
if(TOMBOLA_CUDA AND TOMBOLA_CUDA_INCLUDE)
  list(FILTER cuda_sources EXCLUDE REGEX "absent.cpp$")
  get_filename_component(cuda_root "${TOMBOLA_CUDA_INCLUDE}" DIRECTORY)
  set(TOMBOLA_CUDA_ROOT "${cuda_root}" CACHE PATH "A toolkit in which the program also looks for NVRTC")
  set_source_files_properties(${cuda_sources} PROPERTIES
    COMPILE_OPTIONS "-isystem;${TOMBOLA_CUDA_INCLUDE}" COMPILE_DEFINITIONS "TOMBOLA_CUDA_ROOT=\"${TOMBOLA_CUDA_ROOT}\"")
  message(STATUS "tombola: with CUDA from ${cuda_root}")
else()
  list(FILTER cuda_sources INCLUDE REGEX "absent.cpp$")
  message(STATUS "tombola: without CUDA")
endif()

# Likewise only Open MPI's header.
if(TOMBOLA_MPI)
  pkg_check_modules(OPEN_MPI QUIET ompi-c)
endif()
if(TOMBOLA_MPI AND OPEN_MPI_FOUND)
  list(TRANSFORM OPEN_MPI_INCLUDE_DIRS PREPEND "-isystem" OUTPUT_VARIABLE mpi_options)
  set_source_files_properties(core/run/ranks.cpp PROPERTIES
    COMPILE_OPTIONS "${mpi_options}" COMPILE_DEFINITIONS "TOMBOLA_MPI;OMPI_SKIP_MPICXX")
endif()

option(TOMBOLA_UNITY "Compile each folder's sources as one unit, which takes a third of the time" ON)
function(tombola_join_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TOMBOLA_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

add_library(tombola_core STATIC ${core_sources} ${cuda_sources} "${embedded_source}" "${built_in_source}")
tombola_join_folders(tombola_core ${core_sources})
set_target_properties(tombola_core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(tombola_core
  PUBLIC tombola_options fmt::fmt Threads::Threads
  PRIVATE Boost::headers Eigen3::Eigen HDF5::HDF5 ${HDF5_HL_LIBRARIES} nlohmann_json::nlohmann_json yaml-cpp
          pugixml::pugixml ZLIB::ZLIB PkgConfig::LIBZIP
          PkgConfig::SLEEF PkgConfig::UTF8PROC PkgConfig::XXHASH ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS tools/cli/*.cpp tools/cli/verify/*.cpp)
add_executable(tombola ${cli_sources})
# CLI11 is large, and so has a unit to itself.
list(FILTER cli_sources EXCLUDE REGEX "main.cpp$")
tombola_join_folders(tombola ${cli_sources})
target_link_libraries(tombola PRIVATE tombola_core Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
