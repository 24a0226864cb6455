//! Recognises what kubectl, Helm and the container tools print beside their output, or in place of it.

use crate::input::forms::lines::lines_with_ends;
use crate::input::forms::records::klog;
use crate::input::record::Level;

/// The beginnings of errors after which a tool prints no output.
const ERRORS: [&str; 10] = [
    "The connection to the server",
    "Unable to connect to the server",
    "unable to retrieve container logs",
    "failed to try resolving symlinks",
    "Error from server",
    "Error response from daemon",
    "Cannot connect to the Docker daemon",
    "Defaulted container",
    "error: ",
    "FATA[",
];
/// The Go files from which kubectl and crictl log such errors.
const ERROR_FILES: [&str; 2] = ["memcache.go:", "remote_runtime.go:"];
/// How warnings begin, and the commands that a shell echoes.
const WARNINGS: [&str; 7] =
    ["Warning: ", "warning: ", "WARNING: ", "Error: ", "No resources found", "$ ", "+ "];
/// The Go files from which kubectl logs its requests and their throttling.
const WARNING_FILES: [&str; 4] = ["request.go:", "warnings.go:", "round_trippers.go:", "loader.go:"];

/// Whether a tool printed this line in place of its output.
pub(crate) fn is_error(line: &[u8]) -> bool {
    begins_with_any(line, &ERRORS)
        || klog::find(line).is_some_and(|(at, header)| {
            at == 0 && header.level == Level::Error && begins_with_any(header.source, &ERROR_FILES)
        })
}

/// Whether the line is such an error, or any other line that `2>&1` puts around a dump.
pub(crate) fn is_message(line: &[u8]) -> bool {
    is_error(line)
        || begins_with_any(line, &WARNINGS)
        || klog::header(line).is_some_and(|header| begins_with_any(header.source, &WARNING_FILES))
}

/// Whether a text begins with the column names of a table that kubectl or Helm printed.
pub(crate) fn is_table(head: &[u8]) -> bool {
    let mut lines = lines_with_ends(head).map(<[u8]>::trim_ascii);
    let heading = lines.find(|line| !line.is_empty() && !is_message(line)).unwrap_or_default();
    let columns: Vec<_> = heading.split(u8::is_ascii_whitespace).collect();
    columns.len() > 1
        && columns.contains(&&b"NAME"[..])
        && heading.starts_with(b"NAME")
        && !heading.iter().any(u8::is_ascii_lowercase)
}

fn begins_with_any(text: &[u8], beginnings: &[&str]) -> bool {
    beginnings.iter().any(|beginning| text.starts_with(beginning.as_bytes()))
}
