//! The command line as data, in `tests/cmd`.

use std::process::Stdio;

use crate::logs::Log;
use crate::sandbox::{Output, Sandbox};

#[test]
fn examples_print_what_they_show() {
    trycmd::TestCases::new().env("COLUMNS", "100").case("tests/cmd/*.md");
}

#[test]
fn every_help_has_examples() {
    for command in [
        "",
        "parse",
        "learn",
        "check",
        "accept",
        "diff",
        "notes",
        "trend",
        "fleet",
        "completions",
        "man",
        "schema",
    ] {
        Sandbox::new()
            .run(&format!("{command} --help"))
            .exits(0)
            .prints(&format!("Examples:\n  bootdiff {command}"));
    }
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.run("completions zsh").exits(0).prints("--fail-on");
    sandbox.run("man").exits(0).prints(".TH bootdiff");
    sandbox.run("man pages").exits(0);
    assert!(sandbox.get("pages/bootdiff-check.1").contains("follow"));
}

#[test]
fn the_environment_can_name_the_baseline() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", Log::healthy().text());
    Output::from(sandbox.command("check a.log").env("BOOTDIFF_BASELINE", "golden.yaml").output().unwrap())
        .exits(0)
        .prints("against golden");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.put("a.log", Log::healthy().text());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Output::from(sandbox.command("parse a.log").stdout(Stdio::from(writer)).output().unwrap())
            .exits(0)
            .err,
        ""
    );
}
