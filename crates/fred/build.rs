//! Builds the web app into `OUT_DIR`, for `src/server/web.rs` to embed.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

const NOT_SOURCE: [&str; 4] = ["node_modules", "dist", "test-results", "e2e"];

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=FRED_WEB_DIST");
    let dist = match env::var_os("FRED_WEB_DIST") {
        Some(prebuilt) => watched(prebuilt.into()),
        None => build_web_app()?,
    };
    println!("cargo::rustc-env=FRED_WEB_FILES={}", dist.display());
    Ok(())
}

/// Works on a copy, because a build script must leave its sources as they are.
fn build_web_app() -> Result<PathBuf> {
    let source = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../web");
    let copy = Path::new(&env::var("OUT_DIR")?).join("web");
    let _ = fs::remove_dir_all(copy.join("src"));
    fs::create_dir_all(&copy)?;
    for entry in fs::read_dir(&source)? {
        let entry = entry?;
        if NOT_SOURCE.iter().any(|name| entry.file_name() == *name) {
            continue;
        }
        for file in WalkDir::new(watched(entry.path())) {
            let file = file?;
            let target = copy.join(file.path().strip_prefix(&source)?);
            if file.file_type().is_dir() {
                fs::create_dir_all(target)?
            } else {
                fs::copy(file.path(), target).map(drop)?
            }
        }
    }

    let lock = fs::read(copy.join("package-lock.json"))?;
    let installed_lock = copy.join("node_modules/.installed-lock");
    if fs::read(&installed_lock).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"])?;
        fs::write(installed_lock, lock)?;
    }
    npm(&copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new("npm");
    // Cargo reads this script's standard output as instructions.
    let status = npm.args(arguments).current_dir(folder).stdout(std::io::stderr()).status();
    let status =
        status.context("npm did not start; Fred's web app is built with Node.js 20.19 or later")?;
    ensure!(status.success(), "`npm {}` failed", arguments.join(" "));
    Ok(())
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}
