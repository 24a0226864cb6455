//! Generates logs from the project's fixtures: a real bring-up, then hours of traffic.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use crate::files::{cached, fixture, write_sized};

/// What `rg` is asked for. Matches slow it, so the large logs have few.
pub const PATTERN: &str = "Adding GroupVersion|allocated clusterIPs";
/// Just after the fixtures' own records.
const TRAFFIC_BEGINS: Timestamp = Timestamp::constant(1_798_196_400, 0);
const STEP: SignedDuration = SignedDuration::from_micros(20_011);
const POD: &str = "kube-apiserver-cp-1";

/// What follows the bring-up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mix {
    /// Traces, etcd warnings, webhook failures and other errors.
    Steady,
    /// The ends of healthy bring-ups: quota lines, webhook failures and etcd dials, with traces.
    Busy,
    /// The steady mix with a number after each record, so that none repeats.
    Varied,
    /// What `-v=4` logs.
    Verbose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Text,
    Cri,
    Docker,
    JsonLogging,
    /// Indented, as `aws logs filter-log-events` prints it.
    JsonArray,
    Csv,
}

fn has_header(line: &str) -> bool {
    line.len() > 21 && line.starts_with(['I', 'W', 'E']) && line.as_bytes()[14] == b'.'
}

/// What a fixture logs once it serves, less what ripgrep would match.
fn tail(name: &str) -> io::Result<String> {
    let text = fixture(name)?;
    let serving = text.lines().skip_while(|line| !line.contains("Resetting endpoints"));
    Ok(serving
        .filter(|line| !PATTERN.split('|').any(|words| line.contains(words)))
        .flat_map(|line| [line, "\n"])
        .collect())
}

fn traffic(mix: Mix) -> io::Result<String> {
    let steady = fixture("steady-state.log")?;
    match mix {
        Mix::Steady | Mix::Varied => Ok(steady),
        Mix::Verbose => tail("lab/verbose.log.gz"),
        Mix::Busy => {
            let traces = steady.lines().filter(|line| line.contains("Trace[")).flat_map(|line| [line, "\n"]);
            let tails: String =
                (1..=6).map(|number| tail(&format!("lab/healthy-{number}.log"))).try_collect()?;
            Ok(tails + &traces.collect::<String>())
        }
    }
}

pub fn log(mix: Mix, form: Form, megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("{mix:?}-{form:?}-{megabytes}"), |path| {
        let start = fixture(match (mix, form) {
            (Mix::Verbose, _) => "lab/verbose.log.gz",
            (_, Form::JsonLogging) => "lab/json-logging.log",
            _ => "lab/healthy-6.log",
        })?;
        let traffic = traffic(mix)?;
        let times = std::iter::successors(Some(TRAFFIC_BEGINS), |&time| Some(time + STEP));
        let lines =
            start.lines().map(|line| (line, false)).chain(traffic.lines().cycle().map(|line| (line, true)));
        let pieces = lines.zip(times).filter_map(|((line, is_traffic), time)| {
            if is_traffic && has_header(line) {
                let mut line = format!("{}{}{}", &line[..1], time.strftime("%m%d %H:%M:%S%.6f"), &line[21..]);
                if mix == Mix::Varied && !line.ends_with(['<', '{']) {
                    line += &format!(" n={}", time.as_millisecond());
                }
                wrap(form, line, time)
            } else {
                wrap(form, line.to_owned(), time)
            }
        });
        let frame = match form {
            Form::JsonArray => ["{\n  \"events\": [\n", ",\n", "\n  ]\n}\n"],
            Form::Csv => ["@timestamp,@logStream,@message\n", "\n", "\n"],
            _ => ["", "\n", "\n"],
        };
        write_sized(path, megabytes, frame, pieces)
    })
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn wrap(form: Form, line: String, time: Timestamp) -> Option<String> {
    Some(match form {
        Form::Text => line,
        Form::Cri => format!("{time:.9} stderr F {line}"),
        Form::Docker => {
            format!(r#"{{"log":{},"stream":"stderr","time":"{time:.9}"}}"#, quoted(&(line + "\n")))
        }
        Form::JsonLogging if has_header(&line) => json_record(&line, time),
        Form::JsonLogging => line.starts_with('{').then_some(line)?,
        Form::JsonArray => format!(
            "    {{\n      \"logStreamName\": \"{POD}\",\n      \"timestamp\": {},\n      \"message\": {}\n    }}",
            time.as_millisecond(),
            quoted(&line)
        ),
        Form::Csv => format!("{time:.3},{POD},\"{}\"", line.replace('"', "\"\"")),
    })
}

fn json_record(line: &str, time: Timestamp) -> String {
    let (header, message) = line.split_once("] ").unwrap_or((line, ""));
    let (ts, caller) = (time.as_microsecond() as f64 / 1e3, header.rsplit(' ').next().unwrap_or_default());
    let fields = match message.split_once("\" err=\"") {
        Some((message, error)) => format!(
            r#""msg":{message}","err":{}"#,
            quoted(&error.split("\" ").next().unwrap_or(error).replace('\\', ""))
        ),
        None if line.starts_with('E') => format!(r#""msg":{}"#, quoted(message)),
        None => format!(r#""msg":{},"v":0"#, quoted(message)),
    };
    format!(r#"{{"ts":{ts},"caller":"server/{caller}",{fields}}}"#)
}

pub fn gzipped(megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("Steady-Text-{megabytes}.gz"), |path| {
        let mut out = GzEncoder::new(File::create(path)?, Compression::default());
        io::copy(&mut File::open(log(Mix::Steady, Form::Text, megabytes)?)?, &mut out)?;
        out.finish()?.flush()
    })
}

/// Logs of 40 kB, each with times of its own. One in fifty lacks an add-on.
pub fn fleet(count: usize) -> io::Result<PathBuf> {
    cached(&format!("fleet-{count}"), |folder| {
        fs::create_dir_all(folder)?;
        let names = ["healthy-1", "healthy-2", "healthy-3", "healthy-4", "healthy-5", "addon-missing"];
        let models: Vec<String> =
            names.iter().map(|name| fixture(&format!("lab/{name}.log"))).try_collect()?;
        for number in 0..count {
            let model = &models[if number % 50 == 49 { 5 } else { number % 5 }];
            let (mut excess, mut log) = (model.len().saturating_sub(40_000), String::new());
            // No two of one model share an hour.
            let hour = number / 5;
            let stamp = format!(
                "{:02}{:02} {:02}",
                hour / 280 % 11 + 1,
                hour / 10 % 28 + 1,
                hour % 10 + usize::from(number % 50 == 49) * 10
            );
            for line in model.lines() {
                if excess > 0 && line.contains("createTransport") {
                    excess = excess.saturating_sub(line.len() + 1);
                } else {
                    log += &format!("{}{stamp}{}\n", &line[..1], &line[8..]);
                }
            }
            fs::write(folder.join(format!("cluster-{number:05}.log")), log)?;
        }
        Ok(())
    })
}

/// A healthy bring-up that goes on to make this many services.
pub fn with_services(count: usize) -> io::Result<PathBuf> {
    cached(&format!("services-{count}.log"), |path| {
        let healthy = fixture("lab/healthy-6.log")?;
        let last = healthy.lines().rfind(|line| has_header(line)).unwrap_or_default();
        let service = |number: usize| {
            let name = format!("team-{}/service-{number}", number % 50);
            let address = format!("10.100.{}.{}", number / 250, number % 250 + 1);
            format!(
                "I{} 1 alloc.go:328] \"allocated clusterIPs\" service=\"{name}\" clusterIPs={{\"IPv4\":\"{address}\"}}\n",
                &last[1..21]
            )
        };
        fs::write(path, healthy.clone() + &(0..count).map(service).collect::<String>())
    })
}
