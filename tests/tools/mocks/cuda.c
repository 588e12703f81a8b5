// Stands in for both libcuda.so.1 and libnvrtc.so, so that tests can have any GPU on any machine.
// Variables named MOCK_* set what it reports. It compiles nothing, and its kernels do nothing.
#include <stdlib.h>
#include <string.h>

static int setting(const char* name, int otherwise) {
  const char* const text = getenv(name);
  return text ? atoi(text) : otherwise;
}

// Each function leaves out the last parameters, if it does not use them.
int cuInit(void) { return setting("MOCK_INIT", 0); }
int cuDriverGetVersion(int* version) { return *version = setting("MOCK_DRIVER", 12040), 0; }
int cuDeviceGetCount(int* count) { return *count = setting("MOCK_GPUS", 1), 0; }
int cuDeviceGetName(char* name) { return strcpy(name, "Mock"), 0; }
int cuDeviceGetAttribute(int* value, int which) {
  const int architecture = setting("MOCK_ARCHITECTURE", 90);
  *value = which == 75 ? architecture / 10 : which == 76 ? architecture % 10 : 49152;
  return 0;
}
int cuGetErrorString(int result, const char** text) {
  *text = result == 2 ? "out of memory" : result == 46 ? "busy or unavailable" : "some error";
  return 0;
}
// MOCK_BUSY is how many of the first GPUs are busy.
int cuDevicePrimaryCtxRetain(void** context, int gpu) {
  return gpu < setting("MOCK_BUSY", 0) ? 46 : 0;
}
int cuMemGetInfo_v2(unsigned long* free, unsigned long* total) {
  *free = *total = 1UL << 30;
  return 0;
}
int cuMemAlloc_v2(void) { return setting("MOCK_ALLOCATE", 0); }
int cuLaunchKernel(void) { return setting("MOCK_LAUNCH", 0); }
int cuOccupancyMaxPotentialBlockSize(int* groups, int* threads) {
  return *groups = 1, *threads = 32, 0;
}
// The real NVRTC asks the driver for its private tables, and must be told that there are none.
int cuGetExportTable(void) { return 500; }
int cuCtxSetCurrent(void) { return 0; }
int cuCtxSynchronize(void) { return 0; }
int cuFuncSetAttribute(void) { return 0; }
int cuMemcpyDtoH_v2(void) { return 0; }
int cuMemcpyHtoD_v2(void) { return 0; }
int cuMemsetD8_v2(void) { return 0; }
int cuModuleGetFunction(void) { return 0; }
int cuModuleGetGlobal_v2(void) { return 0; }
int cuModuleLoadData(void) { return 0; }

// No real release has this minor version, so the compile cache never confuses the two.
int nvrtcVersion(int* major, int* minor) {
  return *major = setting("MOCK_NVRTC", 12), *minor = 99, 0;
}
int nvrtcGetNumSupportedArchs(int* count) { return *count = 2, 0; }
int nvrtcGetSupportedArchs(int* architectures) {
  return architectures[0] = 75, architectures[1] = 90, 0;
}
int nvrtcGetCUBINSize(void* program, size_t* size) { return *size = 1, 0; }
int nvrtcCreateProgram(void) { return 0; }
int nvrtcCompileProgram(void) { return 0; }
int nvrtcGetCUBIN(void) { return 0; }
