// The functions of the CUDA driver and of NVRTC, looked up when they are first called.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include "core/support/error.hpp"
#include "core/support/files.hpp"

namespace tombola::cuda {

/// Null if the library is not there.
void* driver_library();
void* nvrtc_library();
void* find_symbol(void* library, const char* name);

/// The toolkit's headers, for plugins that include them; empty if they are not found.
Path toolkit_headers();

/// The driver's words for a result.
std::string error_text(CUresult result);
void check(CUresult result, std::string_view doing);

/// Makes the GPU's context current on this thread. It lasts as long as the process.
void enter(int gpu);
int attribute(int gpu, CUdevice_attribute which);
/// 90 for compute capability 9.0.
int architecture(int gpu);

}  // namespace tombola::cuda

// cuda.h turns many names into versioned ones, so the name is expanded before it is quoted.
#define TOMBOLA_QUOTED(name) #name
#define TOMBOLA_LOADED(library, name)                                                      \
  ([] {                                                                                    \
    static void* const symbol = tombola::cuda::find_symbol(library, TOMBOLA_QUOTED(name)); \
    return reinterpret_cast<decltype(&(name))>(symbol);                                    \
  }())
#define TOMBOLA_DRIVER(name) TOMBOLA_LOADED(tombola::cuda::driver_library(), name)
#define TOMBOLA_NVRTC(name) TOMBOLA_LOADED(tombola::cuda::nvrtc_library(), name)
