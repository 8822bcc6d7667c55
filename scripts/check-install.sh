#!/usr/bin/env bash
# Installs the package and runs the main job with it: in a fresh environment outside the checkout, with NVIDIA's tools
# from the [cuda] extra alone.
#   check-install.sh wheel [PYTHON]   from a wheel that is built from the sdist
#   check-install.sh git [PYTHON]     from the last commit, by a git URL
set -euo pipefail
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH
"${2:-python}" -m venv "$work/env"
pip=("$work/env/bin/pip" -q --disable-pip-version-check)

if [[ $1 == git ]]; then
  package="roofcast[cuda] @ git+file://localhost$checkout" # Older pip wants the host.
else
  python -m build --sdist --outdir "$work" . >/dev/null
  mkdir "$work/source"
  tar -xzf "$work"/roofcast-*.tar.gz -C "$work/source" --strip-components 1
  cd "$work/source"
  # With the same layout as build/release, ccache already holds the library.
  if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD; fi
  "${pip[@]}" wheel --no-deps --wheel-dir "$work" --config-settings build-dir=build/release .
  if [[ $(uname) == Linux ]]; then
    # A wheel earns a manylinux tag only if it needs no library beyond those that every Linux has.
    audit=$(python -m auditwheel show "$work"/roofcast-*.whl | tr '\n' ' ')
    grep -Eo 'consistent +with +the +following +platform +tag: +"manylinux[^"]*"' <<<"$audit" || { echo "$audit"; exit 1; }
  fi
  package="$(echo "$work"/roofcast-*.whl)[cuda]"
fi
cd "$work"
rm -rf source
"${pip[@]}" install --no-compile "$package"

as_user() { env -i HOME="$work" PATH="$work/env/bin:/usr/bin:/bin" "$@"; }
source=$(as_user python -c 'import roofcast; print(roofcast.example("softmax.cu"))')
as_user roofcast predict "$source" --device a100 --grid 4096 --block 256 --args 'f32[33554432]' 'f32[33554432]' 8192
as_user python - <<'PYTHON'
from importlib.resources import files

import roofcast as rc

args = ["f32[33554432]", "f32[33554432]", 8192]
seconds = rc.predict(rc.example("softmax.cu"), "rtx4090", grid=4096, block=256, args=args).seconds
assert 1e-4 < seconds < 1e-3, seconds
assert rc.predict(rc.example("transpose.toml"), "a100").seconds > 0
assert all((files("roofcast") / name).is_file() for name in ("py.typed", "_core.pyi", "models/devices/a100.toml"))
PYTHON
echo "The package works from $1, on $(as_user python --version)."
