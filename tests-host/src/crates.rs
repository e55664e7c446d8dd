//! Building Rust kernel crates and loading them.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};

use wavekit_build::{Builder, Gpu, internal};
use wavekit_sim::CodeObject;

use crate::{root, toolchain};

/// The crate tests-host/kernels/`name`, built once in each process.
///
/// # Panics
/// If it does not build.
pub fn kernels(name: &str, gpu: Gpu) -> &'static CodeObject {
    kernels_with(name, gpu, &[])
}

/// Like [`kernels`], with Cargo features turned on.
pub fn kernels_with(name: &str, gpu: Gpu, features: &[&str]) -> &'static CodeObject {
    once(&root().join("tests-host/kernels").join(name), gpu, features)
}

/// The example kernels, built once in each process.
pub fn examples(gpu: Gpu) -> &'static CodeObject {
    once(&root().join("examples"), gpu, &[])
}

fn once(directory: &Path, gpu: Gpu, features: &[&str]) -> &'static CodeObject {
    type Slot = OnceLock<Result<CodeObject, String>>;
    static BUILT: LazyLock<Mutex<HashMap<String, &Slot>>> = LazyLock::new(Mutex::default);
    let key = format!("{} for {gpu} {features:?}", directory.display());
    let slot =
        *(BUILT.lock().unwrap().entry(key.clone())).or_insert_with(|| Box::leak(Box::default()));
    let built = slot.get_or_init(|| build_crate(directory, gpu, features));
    built
        .as_ref()
        .unwrap_or_else(|e| panic!("building {key}:\n{e}"))
}

/// A builder for any crate, which shares its dependencies' builds with all the others.
pub fn builder(directory: &Path) -> Builder {
    Builder::new(toolchain(), directory).target_dir(root().join("target/wavekit"))
}

/// Builds and loads the crate in `directory`. An error is the builder's or the loader's message.
pub fn build_crate(directory: &Path, gpu: Gpu, features: &[&str]) -> Result<CodeObject, String> {
    let builder = features
        .iter()
        .fold(builder(directory), |b, f| b.feature(f));
    let artifact = builder.build(gpu).map_err(|error| error.to_string())?;
    CodeObject::load(artifact.path()).map_err(|error| error.to_string())
}

/// Builds and loads a crate whose lib.rs is `source`. See [`source_crate`].
pub fn build_source(source: &str, gpu: Gpu) -> Result<CodeObject, String> {
    build_crate(&source_crate(source, root()), gpu, &[])
}

/// The errors of a crate whose lib.rs is `source`.
///
/// # Panics
/// If it builds.
pub fn compile_error(source: &str, gpu: Gpu) -> String {
    match build_source(source, gpu) {
        Ok(_) => panic!("this should not build for {gpu}:\n{source}"),
        Err(message) => message,
    }
}

/// Writes a crate whose lib.rs is `#![no_std]` and `source`, and returns its directory.
///
/// It depends on `half`, `bytemuck`, and the wavekit in the directory `wavekit`: [`root`], or an
/// altered copy. The same arguments give the same crate, which is not compiled again.
pub fn source_crate(source: &str, wavekit: &Path) -> PathBuf {
    let manifest = |name: &str| {
        format!(
            r#"[package]
name = "{name}"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[dependencies]
bytemuck = {{ version = "1", features = ["derive"] }}
half = {{ version = "2", default-features = false }}
wavekit = {{ path = {wavekit:?} }}

[workspace]
"#
        )
    };
    let mut key = DefaultHasher::new();
    (source, manifest("")).hash(&mut key);
    let name = format!("generated_{:016x}", key.finish());
    let directory = root().join("target/wavekit/generated").join(&name);
    let _lock = internal::lock(&directory).unwrap();
    if !directory.join("Cargo.toml").exists() {
        fs::create_dir_all(directory.join("src")).unwrap();
        fs::write(directory.join("src/lib.rs"), format!("#![no_std] {source}")).unwrap();
        fs::copy(root().join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
        fs::write(directory.join("Cargo.toml"), manifest(&name)).unwrap();
    }
    directory
}
