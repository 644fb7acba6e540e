//! The build script. It lays out the release binary so that a review maps little of it.
//!
//! Linux maps a program's pages in blocks around each one that is touched, and the megabyte of code that a review runs
//! is scattered through ten. `.ci/order` lists that code in `order.txt`, and the linker puts it together. A name that
//! has gone stale costs only memory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Whether a program that is linked with this argument runs. Older linkers and C libraries each refuse some.
fn works(argument: &str, out: &Path) -> bool {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).arg("-o").arg(&program).arg(&source);
    let succeeds = |command: &mut Command| command.output().is_ok_and(|ran| ran.status.success());
    fs::write(source, "fn main() {}").is_ok() && succeeds(&mut rustc) && succeeds(&mut Command::new(program))
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src/link");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    if variable("PROFILE") != "release" || !cfg!(target_os = "linux") || variable("TARGET") != variable("HOST") {
        return Ok(());
    }
    let out = PathBuf::from(variable("OUT_DIR"));
    let sections: String = include_str!("order.txt").lines().map(|name| format!(".text.{name}\n")).collect();
    fs::write(out.join("order.ld"), format!("SECTIONS {{ .text.review : {{ *({sections}) }} }} INSERT BEFORE .text;"))?;
    // Unpacked, the relocations are most of a megabyte that every start reads through.
    for argument in [format!("-T{}", out.join("order.ld").display()), "-Wl,-z,pack-relative-relocs".into()] {
        if works(&argument, &out) {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    Ok(())
}
