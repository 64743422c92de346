/* The libraries of src/inject/, as data. */
    .section .rodata
    .globl rp_inject_hip, rp_inject_hip_end, rp_inject_cuda, rp_inject_cuda_end
    .globl rp_inject_collectives, rp_inject_collectives_end, rp_inject_labels, rp_inject_labels_end
rp_inject_hip:
    .incbin HIP
rp_inject_hip_end:
rp_inject_cuda:
    .incbin CUDA
rp_inject_cuda_end:
rp_inject_collectives:
    .incbin COLLECTIVES
rp_inject_collectives_end:
rp_inject_labels:
    .incbin LABELS
rp_inject_labels_end:
    .section .note.GNU-stack, "", %progbits
