//! Names the shared library, so that a program that links it records that name and not the path that it was built at.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let name = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "android" | "freebsd") => "-soname,libaudiograph_c.so",
        Ok("macos" | "ios") => "-install_name,@rpath/libaudiograph_c.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{name}");
}
