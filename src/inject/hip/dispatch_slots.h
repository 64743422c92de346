/* Where the functions that have hooks lie in HIP's dispatch tables, as of ROCm 7.2.
 * tests/inject/test_hooks.py checks this file against the installed headers. */
#ifndef RP_INJECT_HIP_DISPATCH_SLOTS_H
#define RP_INJECT_HIP_DISPATCH_SLOTS_H

/* clang-format off */
#define RP_HIP_COMPILER_SLOTS(X) \
    X(__hipRegisterFatBinary, 2) X(__hipRegisterFunction, 3) X(__hipRegisterManagedVar, 4) \
    X(__hipRegisterVar, 7) X(__hipUnregisterFatBinary, 8)

#define RP_HIP_RUNTIME_SLOTS(X) \
    X(hipArray3DCreate, 1) X(hipArrayCreate, 3) X(hipBindTexture, 7) X(hipBindTexture2D, 8) \
    X(hipCreateTextureObject, 15) X(hipDeviceReset, 60) X(hipDeviceSetLimit, 63) \
    X(hipDeviceSynchronize, 66) X(hipDrvGraphAddMemcpyNode, 71) X(hipDrvMemcpy2DUnaligned, 72) \
    X(hipDrvMemcpy3D, 73) X(hipDrvMemcpy3DAsync, 74) X(hipExtLaunchKernel, 84) \
    X(hipExtLaunchMultiKernelMultiDevice, 85) X(hipExtMallocWithFlags, 86) X(hipFree, 90) \
    X(hipFreeAsync, 92) X(hipFreeHost, 93) X(hipGetSymbolAddress, 111) \
    X(hipGraphAddMemcpyNode, 127) X(hipGraphAddMemcpyNode1D, 128) \
    X(hipGraphAddMemcpyNodeFromSymbol, 129) X(hipGraphAddMemcpyNodeToSymbol, 130) \
    X(hipGraphDestroy, 136) X(hipGraphDestroyNode, 137) \
    X(hipGraphExecChildGraphNodeSetParams, 142) X(hipGraphExecDestroy, 143) \
    X(hipGraphExecKernelNodeSetParams, 147) X(hipGraphExecMemcpyNodeSetParams, 148) \
    X(hipGraphExecMemcpyNodeSetParams1D, 149) X(hipGraphExecMemcpyNodeSetParamsFromSymbol, 150) \
    X(hipGraphExecMemcpyNodeSetParamsToSymbol, 151) X(hipGraphExecMemsetNodeSetParams, 152) \
    X(hipGraphExecUpdate, 153) X(hipGraphInstantiate, 159) X(hipGraphInstantiateWithFlags, 160) \
    X(hipGraphLaunch, 166) X(hipGraphMemcpyNodeSetParams, 170) \
    X(hipGraphMemcpyNodeSetParams1D, 171) X(hipGraphMemcpyNodeSetParamsFromSymbol, 172) \
    X(hipGraphMemcpyNodeSetParamsToSymbol, 173) X(hipGraphNodeSetEnabled, 181) \
    X(hipGraphicsMapResources, 188) X(hipHostAlloc, 193) X(hipHostFree, 194) \
    X(hipHostGetDevicePointer, 195) X(hipHostMalloc, 197) X(hipHostRegister, 198) \
    X(hipHostUnregister, 199) X(hipImportExternalMemory, 200) X(hipImportExternalSemaphore, 201) \
    X(hipIpcGetMemHandle, 205) X(hipIpcOpenMemHandle, 207) X(hipLaunchByPtr, 210) \
    X(hipLaunchCooperativeKernel, 211) X(hipLaunchCooperativeKernelMultiDevice, 212) \
    X(hipLaunchKernel, 214) X(hipMalloc, 215) X(hipMalloc3D, 216) X(hipMalloc3DArray, 217) \
    X(hipMallocArray, 218) X(hipMallocAsync, 219) X(hipMallocFromPoolAsync, 220) \
    X(hipMallocHost, 221) X(hipMallocManaged, 222) X(hipMallocMipmappedArray, 223) \
    X(hipMallocPitch, 224) X(hipMemAllocHost, 228) X(hipMemAllocPitch, 229) X(hipMemCreate, 230) \
    X(hipMemExportToShareableHandle, 231) X(hipMemImportFromShareableHandle, 237) \
    X(hipMemMap, 238) X(hipMemPoolExportPointer, 242) X(hipMemPoolImportPointer, 247) \
    X(hipMemSetAccess, 257) X(hipMemUnmap, 258) X(hipMemcpy, 259) X(hipMemcpy2D, 260) \
    X(hipMemcpy2DAsync, 261) X(hipMemcpy3D, 266) X(hipMemcpy3DAsync, 267) X(hipMemcpyAsync, 268) \
    X(hipMemcpyDtoD, 270) X(hipMemcpyDtoDAsync, 271) X(hipMemcpyDtoH, 272) \
    X(hipMemcpyDtoHAsync, 273) X(hipMemcpyFromSymbol, 275) X(hipMemcpyFromSymbolAsync, 276) \
    X(hipMemcpyHtoD, 278) X(hipMemcpyHtoDAsync, 279) X(hipMemcpyParam2D, 280) \
    X(hipMemcpyParam2DAsync, 281) X(hipMemcpyPeer, 282) X(hipMemcpyPeerAsync, 283) \
    X(hipMemcpyToSymbol, 285) X(hipMemcpyToSymbolAsync, 286) X(hipMemcpyWithStream, 287) \
    X(hipMemset, 288) X(hipMemset2D, 289) X(hipMemset2DAsync, 290) X(hipMemset3D, 291) \
    X(hipMemset3DAsync, 292) X(hipMemsetAsync, 293) X(hipMemsetD16, 294) X(hipMemsetD16Async, 295) \
    X(hipMemsetD32, 296) X(hipMemsetD32Async, 297) X(hipMemsetD8, 298) X(hipMemsetD8Async, 299) \
    X(hipMipmappedArrayCreate, 300) X(hipModuleGetFunction, 303) \
    X(hipModuleLaunchCooperativeKernel, 306) X(hipModuleLaunchCooperativeKernelMultiDevice, 307) \
    X(hipModuleLaunchKernel, 308) X(hipModuleLoad, 309) X(hipModuleLoadData, 310) \
    X(hipModuleLoadDataEx, 311) X(hipModuleUnload, 316) X(hipStreamCreateWithFlags, 335) \
    X(hipStreamCreateWithPriority, 336) X(hipStreamSynchronize, 346) X(hipStreamWaitValue32, 349) \
    X(hipStreamWaitValue64, 350) X(hipStreamWriteValue32, 351) X(hipStreamWriteValue64, 352) \
    X(hipTexObjectCreate, 353) X(hipTexRefSetAddress, 368) X(hipTexRefSetAddress2D, 369) \
    X(hipExtModuleLaunchKernel, 388) X(hipHccModuleLaunchKernel, 389) X(hipMemcpy_spt, 390) \
    X(hipMemcpyToSymbol_spt, 391) X(hipMemcpyFromSymbol_spt, 392) X(hipMemcpy2D_spt, 393) \
    X(hipMemcpy3D_spt, 395) X(hipMemset_spt, 396) X(hipMemsetAsync_spt, 397) \
    X(hipMemset2D_spt, 398) X(hipMemset2DAsync_spt, 399) X(hipMemset3DAsync_spt, 400) \
    X(hipMemset3D_spt, 401) X(hipMemcpyAsync_spt, 402) X(hipMemcpy3DAsync_spt, 403) \
    X(hipMemcpy2DAsync_spt, 404) X(hipMemcpyFromSymbolAsync_spt, 405) \
    X(hipMemcpyToSymbolAsync_spt, 406) X(hipStreamSynchronize_spt, 412) \
    X(hipLaunchCooperativeKernel_spt, 418) X(hipLaunchKernel_spt, 419) X(hipGraphLaunch_spt, 420) \
    X(hipGraphInstantiateWithParams, 438) X(hipGetProcAddress, 442) X(hipGetFuncBySymbol, 444) \
    X(hipDrvGraphExecMemcpyNodeSetParams, 453) X(hipDrvGraphExecMemsetNodeSetParams, 454) \
    X(hipGraphNodeSetParams, 456) X(hipGraphExecNodeSetParams, 457) \
    X(hipDrvGraphMemcpyNodeSetParams, 460) X(hipStreamBatchMemOp, 463) X(hipLaunchKernelExC, 474) \
    X(hipDrvLaunchKernelEx, 475) X(hipMemGetHandleForAddressRange, 476) X(hipMemsetD2D8, 478) \
    X(hipMemsetD2D8Async, 479) X(hipMemsetD2D16, 480) X(hipMemsetD2D16Async, 481) \
    X(hipMemsetD2D32, 482) X(hipMemsetD2D32Async, 483) X(hipModuleLoadFatBinary, 486) \
    X(hipMemcpyBatchAsync, 487) X(hipMemcpy3DBatchAsync, 488) X(hipMemcpy3DPeer, 489) \
    X(hipMemcpy3DPeerAsync, 490) X(hipGetDriverEntryPoint, 491) X(hipGetDriverEntryPoint_spt, 492) \
    X(hipLibraryLoadData, 496) X(hipLibraryLoadFromFile, 497) X(hipLibraryUnload, 498) \
    X(hipLibraryGetKernel, 499) \
    X(hipLibraryEnumerateKernels, 502)
/* clang-format on */

#endif
