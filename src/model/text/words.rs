//! How times, counts and lists are put in words, the same in every message.

use std::fmt::Display;
use std::time::Duration;

use itertools::Itertools;

/// `2.4s`, `12m38s` or `3h05m`.
pub(crate) fn time(time: Duration) -> String {
    if time < Duration::from_millis(59_950) {
        return format!("{:.1}s", time.as_secs_f64());
    }
    match time.as_secs_f64().round() as u64 {
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// As [`time`], with whatever more it takes to read back the same: `2m12.5s` or `3h05m12s`.
pub(crate) fn exact_time(time: Duration) -> String {
    let (hours, minutes) = (time.as_secs() / 3600, time.as_secs() % 3600 / 60);
    let seconds = (time.as_millis() % 60_000) as f64 / 1e3;
    let padding = if seconds < 10.0 { "0" } else { "" };
    match (hours, minutes) {
        (0, 0) => format!("{seconds:?}s"),
        (0, _) => format!("{minutes}m{padding}{seconds}s"),
        _ if seconds == 0.0 => format!("{hours}h{minutes:02}m"),
        _ => format!("{hours}h{minutes:02}m{padding}{seconds}s"),
    }
}

/// A time since the run's first record.
pub(crate) fn offset(at: Duration) -> String {
    format!("+{}", time(at))
}

/// `1 run` or `2 runs`.
pub(crate) fn count(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub(crate) fn and(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items = items.into_iter().map(|item| item.to_string()).collect_vec();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The first `most` items, and how many more there are.
pub(crate) fn some(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A text on one line, cut after `most` characters.
pub(crate) fn beginning(text: &str, most: usize) -> String {
    let text = text.split_whitespace().join(" ");
    text.char_indices().nth(most).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// An argument as a POSIX shell needs it.
pub(crate) fn shell(argument: &str) -> String {
    if !argument.is_empty() && argument.chars().all(|c| c.is_alphanumeric() || "._/-=+:,@".contains(c)) {
        return argument.to_owned();
    }
    format!("'{}'", argument.replace('\'', r"'\''"))
}

/// A path as an argument, which must not be taken for a flag.
pub(crate) fn shell_path(path: &str) -> String {
    if path.starts_with('-') { shell(&format!("./{path}")) } else { shell(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_times_lose_detail() {
        assert_eq!(
            [2_440, 59_970, 84_900, 758_100, 11_100_000].map(|millis| time(Duration::from_millis(millis))),
            ["2.4s", "1m00s", "1m25s", "12m38s", "3h05m"]
        );
    }

    #[test]
    fn an_exact_time_loses_nothing() {
        assert_eq!(
            [2_000, 65_000, 132_500, 11_100_000, 11_102_250]
                .map(|millis| exact_time(Duration::from_millis(millis))),
            ["2.0s", "1m05s", "2m12.5s", "3h05m", "3h05m02.25s"]
        );
    }

    #[test]
    fn a_suggested_command_is_safe_to_paste() {
        assert_eq!(shell("a b'; rm x"), r"'a b'\''; rm x'");
    }
}
