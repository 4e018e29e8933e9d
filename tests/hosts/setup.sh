# shellcheck shell=bash
# What the tests of other hosts need, for tools/test.sh. What is not for this machine goes into
# build/hosts, and the tests that need it are skipped where it cannot be had.

hosts=$PWD/build/hosts

# The arm64 builds of dcg-run's libraries, through an apt that has lists of its own.
fetch_arm64_libraries() (
    local work package
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work" && mkdir -p lists/partial && touch status || exit
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o APT::Sandbox::User=root -o Debug::NoLocking=true
        -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work")
    "${apt[@]}" update && "${apt[@]}" download libinih-dev libjansson-dev libxxhash-dev || exit
    for package in ./*.deb; do
        dpkg-deb --extract "$package" root || exit
    done
    mv root "$hosts/arm64-libraries"
)

# Zig's package has the headers of macOS's C library, and the list of what that exports. The list
# names an architecture that is newer than LLVM's linker.
fetch_macos_headers() (
    local work python=$PWD/${venv:?}/bin/python
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    "$python" -m pip --quiet --disable-pip-version-check download \
        --constraint tools/python-versions.txt --no-deps --dest "$work" ziglang &&
        cd "$work" && unzip -q ./*.whl 'ziglang/lib/libc/*darwin*' && mkdir -p root/usr/lib &&
        mv ziglang/lib/libc/include/any-darwin-any root/usr/include &&
        sed 's/arm64e\.x1-/arm64-/g' ziglang/lib/libc/darwin/libSystem.tbd >root/usr/lib/libSystem.tbd &&
        mv root "$hosts/macos-system"
)

install_host_packages() {
    if [[ $(uname -m) != x86_64 ]]; then
        return
    fi
    install_system_packages qemu-user bochs bochs-term "lld-${llvm:?}" libc6-dev-arm64-cross \
        libgcc-12-dev-arm64-cross unzip
    mkdir -p "$hosts"
    [[ -d $hosts/arm64-libraries ]] || fetch_arm64_libraries || say "The arm64 tests will be skipped"
    [[ -d $hosts/macos-system ]] || fetch_macos_headers || say "The macOS tests will be skipped"
}
