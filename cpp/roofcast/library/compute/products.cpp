#include <numbers>

#include "roofcast/library/compute/tiles.hpp"

namespace roofcast::library {
namespace {

template <class Value>
using Dense = Eigen::Matrix<Value, Eigen::Dynamic, Eigen::Dynamic>;

template <class Value>
void read_matrix(const Array& array, std::int64_t matrix, const HostPlace& memory, Dense<Value>& dense) {
  dense.resize(array.rows, array.columns);
  for_each_tile(Tile{matrix, 0, 0, array.rows, array.columns}, [&](const Tile& tile) {
    read_tile(array, tile, memory, &dense(tile.first_row, tile.first_column), array.rows);
  });
}

template <class Real>
void multiply(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& sums) {
  sums.noalias() = a * b;
}

/// Real products serve, which spares compiling Eigen's complex ones.
void multiply(const Dense<Complex>& a, const Dense<Complex>& b, Dense<Complex>& sums) {
  const Dense<double> parts =
      Eigen::Map<const Dense<double>>(reinterpret_cast<const double*>(a.data()), 2 * a.rows(), a.cols());
  Dense<double> by_real, by_imaginary;
  multiply<double>(parts, b.real(), by_real);
  multiply<double>(parts, b.imag(), by_imaginary);
  for (Eigen::Index i = 0; i < sums.size(); ++i)
    sums(i) = {by_real(2 * i) - by_imaginary(2 * i + 1), by_real(2 * i + 1) + by_imaginary(2 * i)};
}

/// cuBLASLt's GELU is the approximation by tanh.
void activate(const Product& product, const Tile& tile, const HostPlace& memory, std::vector<double>& values) {
  constexpr double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, cubic = 0.044715;
  const auto gate = [](double x) { return (1 + std::tanh(slope * (x + cubic * x * x * x))) / 2; };
  if (product.activation == Activation::gelu_gradient) {
    const std::vector<double> inputs = read_tile<double>(product.before_activation, tile, memory);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double x = inputs[i], open = gate(x);
      values[i] *= open + 2 * x * open * (1 - open) * slope * (1 + 3 * cubic * x * x);
    }
    return;
  }
  write_tile(product.before_activation, tile, memory, values);
  for (double& x : values) x = product.activation == Activation::relu ? std::max(x, 0.0) : x * gate(x);
}

template <class Value>
void scale(std::vector<Value>& values, const Array& factors, const Tile& tile, const HostPlace& memory) {
  if (factors.address == 0 && factors.factor == Array{}.factor) return;
  const std::vector<Value> factor = read_tile<Value>(factors, tile, memory);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor[i] == Value{} ? Value{} : values[i] * factor[i];
}

template <class Sum, class Value>
void compute_product(const Product& product, const HostPlace& memory) {
  const auto differs = [](const Array& array) { return array.listed || array.batch_step != 0; };
  const Array& d = product.d;
  Dense<Sum> a, b, sums = Dense<Sum>::Zero(d.rows, d.columns);
  for (std::int64_t matrix = 0; matrix < d.batch; ++matrix) {
    if (!product.alpha.is_zero() && product.a.columns > 0) {
      if (matrix == 0 || differs(product.a)) read_matrix(product.a, matrix, memory, a);
      if (matrix == 0 || differs(product.b)) read_matrix(product.b, matrix, memory, b);
      multiply(a, b, sums);
    }
    for_each_tile(Tile{matrix, 0, 0, d.rows, d.columns}, [&](const Tile& tile) {
      std::vector<Value> values(tile.size());
      for (std::int64_t column = 0; column < tile.columns; ++column)
        std::copy_n(&sums(tile.first_row, tile.first_column + column), tile.rows, &values[column * tile.rows]);
      for (const Array* factors : {&product.alpha, &product.a_scale, &product.b_scale})
        scale(values, *factors, tile, memory);
      add_weighted(values, product.beta, product.c, tile, memory);
      add_weighted(values, constant(1), product.bias, tile, memory);
      if constexpr (std::is_same_v<Value, double>) {
        if (product.activation != Activation::none) activate(product, tile, memory, values);
      }
      scale(values, product.d_scale, tile, memory);
      write_tile(d, tile, memory, values);
    });
  }
}

}  // namespace

bool sums_in_float(const Product& product) {
  const Number type = product.a.type;
  return type != Number::f64 && type != Number::i8 && !is_complex(type);
}

void compute(const Product& product, const HostPlace& memory) {
  if (is_complex(product.a.type)) return compute_product<Complex, Complex>(product, memory);
  sums_in_float(product) ? compute_product<float, double>(product, memory)
                         : compute_product<double, double>(product, memory);
}

}  // namespace roofcast::library
