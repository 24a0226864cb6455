//! How times, counts and lists are put in words, the same in every message.

use std::fmt::Display;
use std::time::Duration;

use itertools::Itertools;

/// `2.4s`, `12m38s` or `3h05m`.
pub(crate) fn time(time: Duration) -> String {
    match time.as_secs() {
        ..100 => format!("{:.1}s", time.as_secs_f64()),
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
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

/// The first `most` items, and how many more there are.
pub(crate) fn some(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// An argument as a POSIX shell needs it.
pub(crate) fn shell(argument: &str) -> String {
    if !argument.is_empty() && argument.chars().all(|c| c.is_alphanumeric() || "._/-=+:,@".contains(c)) {
        return argument.to_owned();
    }
    format!("'{}'", argument.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_times_lose_detail() {
        assert_eq!(
            [2_440, 758_100, 11_100_000].map(|millis| time(Duration::from_millis(millis))),
            ["2.4s", "12m38s", "3h05m"]
        );
    }

    #[test]
    fn a_suggested_command_is_safe_to_paste() {
        assert_eq!(shell("a b'; rm x"), r"'a b'\''; rm x'");
    }
}
