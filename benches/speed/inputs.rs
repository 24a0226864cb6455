//! Generates the benchmark's logs from the project's fixtures: a real bring-up, then hours of traffic.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};

/// What `rg` is asked for. Matches slow it, so the large logs have few.
pub const PATTERN: &str = "Adding GroupVersion|allocated clusterIPs";
/// Just after the fixtures' own records.
const TRAFFIC_BEGINS: &str = "2026-12-25T11:00:00Z";
const STEP: SignedDuration = SignedDuration::from_micros(20_011);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Text,
    Verbose,
    Cri,
    Docker,
    JsonLogging,
    Gzip,
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn has_header(line: &str) -> bool {
    line.len() > 21 && line.starts_with(['I', 'W', 'E']) && line.as_bytes()[14] == b'.'
}

/// Makes a file or folder once, and never leaves half of one.
fn cached(name: &str, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed");
    let (path, unfinished) = (folder.join(name), folder.join(format!("{name}.part")));
    if !path.exists() {
        eprintln!("generating {}", path.display());
        fs::create_dir_all(&folder)?;
        make(&unfinished)?;
        fs::rename(&unfinished, &path)?;
    }
    Ok(path)
}

pub fn log(form: Form, megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("{form:?}-{megabytes}{}", if form == Form::Gzip { ".gz" } else { "" }), |path| {
        if form != Form::Gzip {
            return write_log(form, megabytes * 1_000_000, &mut BufWriter::new(File::create(path)?));
        }
        let status = Command::new("gzip")
            .arg("-c")
            .arg(log(Form::Text, megabytes)?)
            .stdout(File::create(path)?)
            .status()?;
        if status.success() { Ok(()) } else { Err(io::Error::other("gzip failed")) }
    })
}

fn write_log(form: Form, size: usize, out: &mut impl Write) -> io::Result<()> {
    let (start, traffic) = if form == Form::Verbose {
        let start = io::read_to_string(GzDecoder::new(File::open(fixture("lab/verbose.log.gz"))?))?;
        let after_serving = start.lines().skip_while(|line| !line.contains("Resetting endpoints"));
        let traffic = after_serving
            .filter(|line| !PATTERN.split('|').any(|words| line.contains(words)))
            .map(|line| format!("{line}\n"))
            .collect();
        (start, traffic)
    } else {
        (fs::read_to_string(fixture("lab/healthy-6.log"))?, fs::read_to_string(fixture("steady-state.log"))?)
    };
    let mut time: Timestamp = TRAFFIC_BEGINS.parse().map_err(io::Error::other)?;
    let start =
        if form == Form::JsonLogging { fs::read_to_string(fixture("lab/json-logging.log"))? } else { start };
    let mut written = 0;
    let lines =
        start.lines().map(|line| (line, false)).chain(traffic.lines().cycle().map(|line| (line, true)));
    for (line, is_traffic) in lines {
        time += STEP;
        let line = if is_traffic && has_header(line) {
            format!("{}{}{}", &line[..1], time.strftime("%m%d %H:%M:%S%.6f"), &line[21..])
        } else {
            line.to_owned()
        };
        let wrapped = match form {
            Form::Cri => format!("{time:.9} stderr F {line}"),
            Form::Docker => {
                serde_json::json!({"log": line + "\n", "stream": "stderr", "time": format!("{time:.9}")})
                    .to_string()
            }
            Form::JsonLogging if has_header(&line) => json_record(&line, time),
            Form::JsonLogging if !line.starts_with('{') => continue,
            _ => line,
        };
        writeln!(out, "{wrapped}")?;
        written += wrapped.len() + 1;
        if written >= size {
            break;
        }
    }
    out.flush()
}

fn json_record(line: &str, time: Timestamp) -> String {
    let (header, message) = line.split_once("] ").unwrap_or((line, ""));
    let (ts, caller) = (time.as_microsecond() as f64 / 1e3, header.rsplit(' ').next().unwrap_or_default());
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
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

/// Logs of 40 kB, each with times of its own. One in fifty lacks an add-on.
pub fn fleet(count: usize) -> io::Result<PathBuf> {
    cached(&format!("fleet-{count}"), |folder| {
        fs::create_dir_all(folder)?;
        let names = ["healthy-1", "healthy-2", "healthy-3", "healthy-4", "healthy-5", "addon-missing"];
        let models = names
            .iter()
            .map(|name| fs::read_to_string(fixture(&format!("lab/{name}.log"))))
            .collect::<io::Result<Vec<_>>>()?;
        for number in 0..count {
            let model = &models[if number % 50 == 49 { 5 } else { number % 5 }];
            let (mut excess, mut log) = (model.len().saturating_sub(40_000), String::new());
            let stamp = format!("{:02}{:02} {:02}", number % 11 + 1, number / 11 % 28 + 1, number / 308 % 24);
            for line in model.lines() {
                if excess > 0 && line.contains("createTransport") {
                    excess = excess.saturating_sub(line.len() + 1);
                } else {
                    log += &format!("{}{stamp}{}\n", &line[..1], &line[8..]);
                }
            }
            fs::write(folder.join(format!("cluster-{number:05}.log")), log + &format!("run {number}\n"))?;
        }
        Ok(())
    })
}
