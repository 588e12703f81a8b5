# The library. tombola::headers is all that needs no compiled code, and tombola::tombola adds the rest.
add_library(tombola_headers INTERFACE)
add_library(tombola::headers ALIAS tombola_headers)
set_target_properties(tombola_headers PROPERTIES EXPORT_NAME headers)
target_compile_features(tombola_headers INTERFACE cxx_std_20)
# Debian 12's CMake does not know that nvcc has cuda_std_20.
target_compile_options(tombola_headers INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
target_include_directories(tombola_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(tombola_headers INTERFACE Boost::headers)

# Shared, so that its users need not find the engine's libraries, nor meet its private names.
file(GLOB host_sources CONFIGURE_DEPENDS library/host/*.cpp)
set_source_files_properties(${host_sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
add_library(tombola_library SHARED ${host_sources})
add_library(tombola::tombola ALIAS tombola_library)
set_target_properties(tombola_library PROPERTIES
  OUTPUT_NAME tombola EXPORT_NAME tombola
  CXX_VISIBILITY_PRESET default  # Whatever the project around it prefers.
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(tombola_library PUBLIC tombola_headers PRIVATE tombola_options Threads::Threads)
if(TOMBOLA_ENGINE)
  target_sources(tombola_library PRIVATE library/experiment.cpp)
  target_link_libraries(tombola_library PRIVATE tombola_core)
endif()

# Inside another project, only what that uses is built.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT TOMBOLA_INSTALL)
  set_target_properties(tombola_library PROPERTIES EXCLUDE_FROM_ALL ON)
  if(TOMBOLA_ENGINE)
    set_target_properties(tombola tombola_core PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()
