//! A user's files are never lost, and nothing from outside acts as a command.

use std::fs::{self, File};

use crate::logs::Log;
use crate::sandbox::{Output, Sandbox};

const IS_INPUT: &str = "one of the inputs";

#[test]
fn no_input_is_written_over_under_any_name() {
    let (sandbox, log) = (Sandbox::golden(), Log::healthy().text());
    sandbox.put("x!.log", &log).put("runs/a.log", &log).put("bad/a.log", &log);
    sandbox.put("bad/cut.log.gz", &crate::containers::gzip(&log)[..60]);
    fs::hard_link(sandbox.path("runs/a.log"), sandbox.path("linked")).unwrap();
    for (command, victim) in [
        ("learn x!.log -o x!.log --force", "x!.log"),
        ("check runs --follow --timeout 0.3s --report json=runs/a.log", "runs/a.log"),
        ("check runs --report json=linked", "linked"),
        ("check bad --report json=bad/cut.log.gz", "bad/cut.log.gz"),
        ("check -b golden.yaml runs --report json=./golden.yaml", "golden.yaml"),
        ("diff golden.yaml runs --report html=runs/a.log", "runs/a.log"),
        ("notes golden.yaml runs --prepend golden.yaml", "golden.yaml"),
    ] {
        let before = fs::read(sandbox.path(victim)).unwrap();
        sandbox.run(command).refuses(IS_INPUT);
        assert_eq!(fs::read(sandbox.path(victim)).unwrap(), before, "{command}");
    }
}

#[test]
fn an_earlier_output_in_a_given_folder_is_replaced() {
    let sandbox = Sandbox::golden();
    sandbox.put("runs/a.log", Log::healthy().text());
    for flags in ["", "", "--follow --settle 0s"] {
        let reports = ["table", "json", "markdown", "junit", "github", "html"]
            .map(|to| format!("--report {to}=runs/out.{to}"));
        sandbox.run(&format!("check -b golden.yaml runs {flags} {}", reports.join(" "))).exits(0);
        sandbox.run("learn runs -o runs/own.yaml --force").exits(0);
    }
}

#[test]
fn two_reports_cannot_share_a_file() {
    let sandbox = Sandbox::new();
    sandbox.put("a.log", Log::healthy().text());
    sandbox.run("check a.log --report json=out --report html=./out").refuses("two reports");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn accepts_at_once_are_all_kept() {
    let sandbox = Sandbox::golden();
    let teams = ["red", "green", "blue", "black"];
    let running = teams.map(|team| {
        sandbox.put(team, Log::healthy().service(60.0, &format!("{team}/{team}")).text());
        sandbox.command(&format!("accept -b golden.yaml {team} --only {team}/*")).spawn().unwrap()
    });
    for child in running {
        Output::from(child.wait_with_output().unwrap()).exits(0);
    }
    let baseline = sandbox.get("golden.yaml");
    assert!(teams.iter().all(|team| baseline.contains(&format!("{team}/{team}"))), "{baseline}");
}

#[test]
fn an_empty_baseline_argument_or_variable_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.put("a.log", Log::healthy().text());
    Output::from(sandbox.command("check a.log -b").arg("").output().unwrap()).refuses("--baseline");
    Output::from(sandbox.command("check a.log").env("BOOTDIFF_BASELINE", "").output().unwrap())
        .refuses("BOOTDIFF_BASELINE is empty");
}

#[test]
fn the_suggested_command_works_for_a_name_like_a_flag() {
    let sandbox = Sandbox::golden();
    sandbox.put("-x.log", Log::healthy().without("cilium").text());
    let printed = sandbox.run("check -b golden.yaml -- -x.log").exits(1).out;
    sandbox.run(printed.split_once("intended: bootdiff ").unwrap().1).exits(0);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    #[test]
    fn standard_input_and_output_are_files_too() {
        let (sandbox, log) = (Sandbox::new(), Log::healthy().text());
        let input = File::open(sandbox.put("in.log", &log).path("in.log")).unwrap();
        Output::from(sandbox.command("check - --report json=in.log").stdin(input).output().unwrap())
            .refuses(IS_INPUT);
        assert_eq!(sandbox.get("in.log"), log);
        let output = File::create(sandbox.path("out")).unwrap();
        Output::from(sandbox.command("check in.log --report json=out").stdout(output).output().unwrap())
            .refuses("two reports");
    }

    #[test]
    fn a_descriptor_is_written_as_a_stream() {
        let sandbox = Sandbox::golden();
        sandbox.put("a.log", Log::healthy().text());
        for redirected in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>"] {
            sandbox.put("summary.md", "earlier\n");
            let script = format!("\"$0\" check -b golden.yaml a.log --report junit={redirected} summary.md");
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_bootdiff")]).current_dir(sandbox.path(""));
            Output::from(shell.output().unwrap()).exits(0);
            let summary = sandbox.get("summary.md");
            assert!(summary.starts_with("earlier\n") && summary.ends_with("</testsuites>\n"), "{summary}");
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_link_mode_and_owner() {
        let sandbox = Sandbox::golden();
        let real = sandbox.put("a.log", Log::healthy().without("cilium").text()).path("golden.yaml");
        symlink("golden.yaml", sandbox.path("link.yaml")).unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        // Without root it stays the test's own.
        _ = chown(&real, Some(1234), Some(1235));
        let about = || real.metadata().map(|about| (about.uid(), about.gid(), about.mode())).unwrap();
        let before = about();
        sandbox.run("accept -b link.yaml a.log").exits(0);
        assert!(!sandbox.get("golden.yaml").contains("cilium.io"));
        assert_eq!(about(), before);
    }

    #[test]
    fn nothing_printed_is_a_workflow_command() {
        let sandbox = Sandbox::golden();
        let log = Log::healthy().webhook(21.0, "open", "no ##[error]way ::error::in ::stop-commands::here");
        sandbox.put("::error::a.log", log.text());
        let formats =
            ["table", "json", "markdown", "junit", "html"].map(|format| format!("check --format {format}"));
        for command in formats.iter().map(String::as_str).chain(["parse", "parse ::error::gone.log"]) {
            for columns in ["20", "40", "120"] {
                let mut command = sandbox.command(&format!("{command} ::error::a.log"));
                let Output { out, err, .. } = command.env("COLUMNS", columns).output().unwrap().into();
                let is_command = |line: &&str| {
                    line.contains("##[")
                        || line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::"))
                };
                assert!(out.contains("error::"));
                assert_eq!(out.lines().chain(err.lines()).find(is_command), None);
            }
        }
    }
}
