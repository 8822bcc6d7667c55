// Holds the stand-ins for cuBLAS and cuDNN to NVIDIA's headers.
// clang-format off
#include "retyped.hpp"

#include "libraries/cublas_lt.hpp"
#include "libraries/cudnn_convolutions.cpp"
#include "libraries/cudnn_descriptor.cpp"
#include "libraries/cudnn_graph.cpp"
#include "libraries/cudnn_tensors.cpp"

#include <cublasLt.h>
#include <cudnn.h>
// clang-format on

namespace roofcast::runtime::cublas {

SAME(success, CUBLAS_STATUS_SUCCESS);
SAME(not_initialised, CUBLAS_STATUS_NOT_INITIALIZED);
SAME(invalid_value, CUBLAS_STATUS_INVALID_VALUE);
SAME(real_f32, CUDA_R_32F);
SAME(real_f64, CUDA_R_64F);
SAME(real_f16, CUDA_R_16F);
SAME(complex_f32, CUDA_C_32F);
SAME(complex_f64, CUDA_C_64F);
SAME(compute_f16, CUBLAS_COMPUTE_16F);
SAME(compute_f32, CUBLAS_COMPUTE_32F);
SAME(row_order, CUBLASLT_ORDER_ROW);

SAME(execution_failed, CUBLAS_STATUS_EXECUTION_FAILED);
SAME(not_supported, CUBLAS_STATUS_NOT_SUPPORTED);
SAME(real_i8, CUDA_R_8I);
SAME(complex_f16, CUDA_C_16F);
SAME(real_i32, CUDA_R_32I);
SAME(real_bf16, CUDA_R_16BF);
SAME(real_i64, CUDA_R_64I);
SAME(real_e4m3, CUDA_R_8F_E4M3);
SAME(real_e5m2, CUDA_R_8F_E5M2);
SAME(compute_f64, CUBLAS_COMPUTE_64F);
SAME(compute_i32, CUBLAS_COMPUTE_32I);
SAME(conjugate_transpose, CUBLAS_OP_C);

SAME(no_epilogue, CUBLASLT_EPILOGUE_DEFAULT);
SAME(relu_epilogue | bias_epilogue, CUBLASLT_EPILOGUE_RELU_BIAS);
SAME(gelu_epilogue | auxiliary_epilogue, CUBLASLT_EPILOGUE_GELU_AUX);
SAME(gelu_gradient_epilogue | auxiliary_epilogue | bias_gradient_epilogue, CUBLASLT_EPILOGUE_DGELU_BGRAD);
SAME(relu_gradient_epilogue | auxiliary_epilogue, CUBLASLT_EPILOGUE_DRELU);
SAME(a_sums_epilogue, CUBLASLT_EPILOGUE_BGRADA);
SAME(b_sums_epilogue, CUBLASLT_EPILOGUE_BGRADB);

static_assert(sizeof(Layout) <= sizeof(cublasLtMatrixLayoutOpaque_t));
static_assert(sizeof(Matmul) <= sizeof(cublasLtMatmulDescOpaque_t));
static_assert(sizeof(MatrixTransform) <= sizeof(cublasLtMatrixTransformDescOpaque_t));
static_assert(sizeof(Preference) <= sizeof(cublasLtMatmulPreferenceOpaque_t));
SAME_MEMBER(HeuristicResult, algorithm, cublasLtMatmulHeuristicResult_t, algo);
SAME_MEMBER(HeuristicResult, workspace_bytes, cublasLtMatmulHeuristicResult_t, workspaceSize);
SAME_MEMBER(HeuristicResult, state, cublasLtMatmulHeuristicResult_t, state);
SAME_MEMBER(HeuristicResult, waves, cublasLtMatmulHeuristicResult_t, wavesCount);
SAME(sizeof(HeuristicResult), sizeof(cublasLtMatmulHeuristicResult_t));

}  // namespace roofcast::runtime::cublas

namespace roofcast::runtime::cudnn {

SAME(success, CUDNN_STATUS_SUCCESS);
SAME(bad_parameter, CUDNN_STATUS_BAD_PARAM);
SAME(fma_math, CUDNN_FMA_MATH);
SAME(most_dimensions, CUDNN_DIM_MAX);
SAME(channels_last_format, CUDNN_TENSOR_NHWC);
SAME(descriptor_attribute_type, CUDNN_TYPE_BACKEND_DESCRIPTOR);
SAME(tensor_core_note, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
SAME(at_least_mode, CUDNN_POINTWISE_CMP_GE);
SAME(pointwise_operation, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
SAME(matmul_operation, CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
SAME(attention_operation, CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR);

SAME(heuristic_graph, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
SAME(heuristic_results, CUDNN_ATTR_ENGINEHEUR_RESULTS);
SAME(configuration_engine, CUDNN_ATTR_ENGINECFG_ENGINE);
SAME(configuration_workspace, CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE);
SAME(configuration_shared_memory, CUDNN_ATTR_ENGINECFG_SHARED_MEMORY_USED);
SAME(plan_configuration, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
SAME(plan_workspace, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
SAME(graph_engine_count, CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT);
SAME(engine_graph, CUDNN_ATTR_ENGINE_OPERATION_GRAPH);
SAME(engine_index, CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
SAME(engine_numerical_notes, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE);
SAME(pointwise_mode, CUDNN_ATTR_POINTWISE_MODE);
SAME(convolution_dilation, CUDNN_ATTR_CONVOLUTION_DILATIONS);
SAME(convolution_stride, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
SAME(convolution_padding, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
SAME(pointwise_settings, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
SAME(graph_operations, CUDNN_ATTR_OPERATIONGRAPH_OPS);
SAME(tensor_type, CUDNN_ATTR_TENSOR_DATA_TYPE);
SAME(tensor_sides, CUDNN_ATTR_TENSOR_DIMENSIONS);
SAME(tensor_strides, CUDNN_ATTR_TENSOR_STRIDES);
SAME(tensor_id, CUDNN_ATTR_TENSOR_UNIQUE_ID);
SAME(pack_ids, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
SAME(pack_addresses, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
SAME(matmul_a, CUDNN_ATTR_OPERATION_MATMUL_ADESC);
SAME(matmul_b, CUDNN_ATTR_OPERATION_MATMUL_BDESC);
SAME(matmul_c, CUDNN_ATTR_OPERATION_MATMUL_CDESC);
SAME(attention_q, CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC);

SAME(convolution_forms[0].operation, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
SAME(convolution_forms[0].settings, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC);
SAME(convolution_forms[0].image, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X);
SAME(convolution_forms[0].filter, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W);
SAME(convolution_forms[0].output, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y);

SAME(convolution_forms[1].operation, CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR);
SAME(convolution_forms[1].settings, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC);
SAME(convolution_forms[1].image, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X);
SAME(convolution_forms[1].filter, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW);
SAME(convolution_forms[1].output, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY);

SAME(convolution_forms[2].operation, CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR);
SAME(convolution_forms[2].settings, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC);
SAME(convolution_forms[2].image, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX);
SAME(convolution_forms[2].filter, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W);
SAME(convolution_forms[2].output, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY);

SAME_MEMBER(AlgorithmResult, status, cudnnConvolutionFwdAlgoPerf_t, status);
SAME_MEMBER(AlgorithmResult, milliseconds, cudnnConvolutionFwdAlgoPerf_t, time);
SAME_MEMBER(AlgorithmResult, workspace_bytes, cudnnConvolutionFwdAlgoPerf_t, memory);
SAME_MEMBER(AlgorithmResult, deterministic, cudnnConvolutionFwdAlgoPerf_t, determinism);
SAME_MEMBER(AlgorithmResult, math_type, cudnnConvolutionFwdAlgoPerf_t, mathType);
SAME(sizeof(AlgorithmResult), sizeof(cudnnConvolutionFwdAlgoPerf_t));

}  // namespace roofcast::runtime::cudnn
