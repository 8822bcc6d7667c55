#include <numbers>

#include "roofcast/library/compute/tiles.hpp"

namespace roofcast::library {
namespace {

template <class Value>
using Dense = Eigen::Matrix<Value, Eigen::Dynamic, Eigen::Dynamic>;

template <class Value>
void read_panel(const Array& array, const ArrayTile& panel, const HostPlace& memory, Dense<Value>& dense) {
  dense.resize(panel.rows, panel.columns);
  for_each_tile(ArrayTile{panel.matrix, 0, 0, panel.rows, panel.columns}, [&](ArrayTile tile) {
    Value* const place = &dense(tile.first_row, tile.first_column);
    tile.first_row += panel.first_row, tile.first_column += panel.first_column;
    read_tile(array, tile, memory, place, panel.rows);
  });
}

template <class Real>
void add_product(const Dense<Real>& a, const Dense<Real>& b, Dense<Real>& sums) {
  sums.noalias() += a * b;
}

/// Real products serve, which spares compiling Eigen's complex ones.
void add_product(const Dense<Complex>& a, const Dense<Complex>& b, Dense<Complex>& sums) {
  const Dense<double> parts =
      Eigen::Map<const Dense<double>>(reinterpret_cast<const double*>(a.data()), 2 * a.rows(), a.cols());
  Dense<double> by_real = Dense<double>::Zero(parts.rows(), b.cols()), by_imaginary = by_real;
  add_product<double>(parts, b.real(), by_real);
  add_product<double>(parts, b.imag(), by_imaginary);
  for (Eigen::Index i = 0; i < sums.size(); ++i)
    sums(i) += Complex{by_real(2 * i) - by_imaginary(2 * i + 1), by_real(2 * i + 1) + by_imaginary(2 * i)};
}

/// cuBLASLt's GELU is the approximation by tanh.
void activate(const Product& product, const ArrayTile& tile, const HostPlace& memory, std::vector<double>& values) {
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
void scale(std::vector<Value>& values, const Array& factors, const ArrayTile& tile, const HostPlace& memory) {
  if (factors.address == 0 && factors.factor == Array{}.factor) return;
  const std::vector<Value> factor = read_tile<Value>(factors, tile, memory);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor[i] == Value{} ? Value{} : values[i] * factor[i];
}

template <class Sum, class Value>
void compute_product(const Product& product, const HostPlace& memory) {
  // The operands are converted a panel of K at a time, so that a large one is never held twice.
  constexpr std::int64_t panel_depth = 256;
  const Array& d = product.d;
  const std::int64_t depth = product.alpha.is_zero() ? 0 : product.a.columns;
  Dense<Sum> a, b, sums;
  for (std::int64_t matrix = 0; matrix < d.batch; ++matrix) {
    sums.setZero(d.rows, d.columns);
    for (std::int64_t first = 0; first < depth; first += panel_depth) {
      const std::int64_t count = std::min(panel_depth, depth - first);
      read_panel(product.a, {matrix, 0, first, d.rows, count}, memory, a);
      read_panel(product.b, {matrix, first, 0, count, d.columns}, memory, b);
      add_product(a, b, sums);
    }
    for_each_tile(ArrayTile{matrix, 0, 0, d.rows, d.columns}, [&](const ArrayTile& tile) {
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
