//! What must hold for any bring-up. The seed is fixed.

use bootdiff::{Baseline, LearnOptions, Run};
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::forms::{cri_in_pieces, docker_in_pieces, loki_newest_first, sample};
use crate::logs::{Log, check, one_run, rows};

/// A healthy start, then any add-ons and passing errors at any times.
fn bring_up() -> impl Strategy<Value = Log> {
    prop::collection::vec((3_000..200_000u32, 0..5u8, "[a-d]{1,2}"), 0..90).prop_map(|events| {
        events.into_iter().fold(sample(), |log, (millis, kind, name)| {
            let at = f64::from(millis) / 1e3;
            match kind {
                0 => log.group(at, &format!("{name}.example.com v1")),
                1 => log.service(at, &format!("{name}/web")),
                2 => log.resource(at, &format!("things.{name}.example.com")),
                3 => log.webhook(at, "open", "context deadline exceeded"),
                _ => log.error(at, &format!("trouble with {name}: it broke")),
            }
        })
    })
}

fn learn_mixed(runs: &[Run]) -> Baseline {
    let mut options = LearnOptions::default();
    options.allow_mixed = true;
    bootdiff::learn(runs, &options).unwrap().baseline
}

/// What was read, without the line numbers.
fn contents(text: &str) -> String {
    let json = serde_json::to_string_pretty(&one_run(text.as_bytes())).unwrap();
    json.lines().filter(|line| !line.contains(r#""line":"#)).join("\n")
}

fn on_their_days(logs: Vec<Log>) -> (Vec<Log>, Vec<Run>) {
    logs.into_iter().zip(1..).map(|(log, day)| log.on_day(day)).map(|log| (log.clone(), log.run())).unzip()
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_run_passes_a_baseline_learned_from_it(logs in prop::collection::vec(bring_up(), 1..5)) {
        let (logs, runs) = on_their_days(logs);
        let baseline = learn_mixed(&runs);
        for log in &logs {
            prop_assert_eq!(rows(&check(&baseline, log)), [""; 0]);
        }
    }

    #[test]
    fn learning_does_not_depend_on_the_order(logs in prop::collection::vec(bring_up(), 3)) {
        let (_, runs) = on_their_days(logs);
        prop_assert!(runs.into_iter().permutations(3).map(|runs| learn_mixed(&runs).to_yaml()).all_equal());
    }

    #[test]
    fn a_baseline_survives_a_write_and_a_read(log in bring_up(), name in r"[!#-~]{1,12}") {
        let baseline = learn_mixed(&[log.service(9.0, &format!("odd/{name}")).error(9.5, &name).run()]);
        prop_assert_eq!(Baseline::from_yaml("b", &baseline.to_yaml()).unwrap(), baseline);
    }

    /// Filler of any length moves the ends of the blocks that are read in parallel.
    #[test]
    fn any_split_into_blocks_parses_the_same(log in bring_up(), form in 0..5usize, width in 300..900usize) {
        let log = log.repeat(60..260, |log, at| log.etcd_dial(at, "EOF"));
        let filled = |width| log.clone().repeat(0..900, |log, at| log.info(at / 4.0, &"x".repeat(width)));
        let flat = |log: &Log| log.text().replace('\n', " ");
        let write = [Log::text, flat, cri_in_pieces, docker_in_pieces, loki_newest_first][form];
        prop_assert_eq!(contents(&write(&filled(width))), contents(&write(&filled(1))));
    }
}

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Only a large block is searched for repeats. Their times may go back.
    #[test]
    fn repeats_count_as_if_each_were_read(
        lines in prop::collection::vec((0..7usize, 0..4_000u32), 2_400),
    ) {
        const MESSAGES: [&str; 7] = [
            "I a.go:1] quota admission added evaluator for: pods",
            "I a.go:1] Trace[1]: \"Get\" (01-Jun-2025 10:00:00.000) (total time: 700ms):",
            "E a.go:1] trouble with port 1: it broke",
            "E a.go:1] trouble with port 2: it broke",
            "W a.go:1] trouble with port 2: it broke",
            "E a.go:1] \"Unhandled Error\" err=<\n\tover two lines\n >",
            "E a.go:1] one of two E0601 10:30:00.000000 1 a.go:1] on one line",
        ];
        let line = |micros: u32, message: &str| format!("{}0601 10:20:00.{micros:06} 1{}\n", &message[..1], &message[1..]);
        let mut text = sample().text();
        let mut distinct = text.clone();
        for (index, (message, jitter)) in (0..).zip(lines) {
            let record = line(index * 100 + jitter, MESSAGES[message]);
            text += &record;
            // With another source line in each record, no record repeats another.
            distinct += &record.replace("a.go:1]", &format!("a.go:{index}]"));
        }
        prop_assert_eq!(contents(&text), contents(&distinct));
    }
}
