# The two generated sources: the embedded files, and the built-in plugins' host parts.
file(GLOB plugin_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     samplers/sequences/*.hpp samplers/distributions/*.hpp samplers/arrangements/*.hpp)
file(GLOB embedded_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     core/kernel/*.hpp core/kernel/standard/* core/kernel/accumulators/*.hpp
     include/tombola/plugin.hpp include/tombola/random.hpp include/tombola/detail/*.hpp samplers/common/*.hpp)
list(FILTER embedded_headers EXCLUDE REGEX "detail/(bulk|require)\\.hpp$")  # Only the library's.
list(APPEND embedded_headers ${plugin_headers})
file(GLOB resources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" core/formats/report/*.css tools/cli/templates/*)

set(embedded_source "${PROJECT_BINARY_DIR}/generated/embedded.cpp")
set(embedded_paths ${embedded_headers} ${resources})
list(TRANSFORM embedded_paths PREPEND "${PROJECT_SOURCE_DIR}/")
add_custom_command(
  OUTPUT "${embedded_source}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded_headers}"
          "-DRESOURCES=${resources}" "-DOUTPUT=${embedded_source}" "-DVERSION=${PROJECT_VERSION}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${embedded_paths} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMENT "Embedding the kernel headers"
  VERBATIM)

set(includes "")
set(exports "")
set(entries "")
foreach(header IN LISTS plugin_headers)
  get_filename_component(name "${header}" NAME_WE)
  string(APPEND includes "#include \"${header}\"\n")
  string(APPEND exports "TOMBOLA_HOST_PARTS(${name})\n")
  string(APPEND entries "      {\"${name}\", plugins::${name}::host_parts()},\n")
endforeach()
set(built_in_source "${PROJECT_BINARY_DIR}/generated/built_in.cpp")
file(CONFIGURE OUTPUT "${built_in_source}" @ONLY CONTENT [[
#define TOMBOLA_HOST
#include "core/plugin/built_in.hpp"

@includes@
@exports@
namespace tombola {

const std::map<std::string, HostParts>& built_in_host_parts() {
  static const std::map<std::string, HostParts> parts{
@entries@  };
  return parts;
}

std::string default_sampler() { return "philox"; }

}  // namespace tombola
]])
