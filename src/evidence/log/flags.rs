//! The `FLAG:` lines, in which an apiserver at `-v=1` or more lists every flag, given or not.

use std::collections::BTreeMap;

use crate::evidence::objects::read::flags;
use crate::input::{Record, Stamp, lossy_text};
use crate::model::{Attribute, Kind, Object, ObjectId, Place, Value};

const OPENING: &[u8] = b"FLAG: --";
/// Several times as many flags as the apiserver has.
const MAX_FLAGS: usize = 1_000;
/// Other components list their flags in the same way. A list is the apiserver's if it has the first of these
/// flags and not the second.
const APISERVER_FLAG: &str = "--etcd-servers";
const OTHER_COMPONENT_FLAG: &str = "--kube-api-qps";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LoggedFlag {
    stamp: Stamp,
    line: u64,
    is_set: bool,
    value: Option<String>,
}

/// Each flag as the latest start listed it.
#[derive(Debug, Clone, Default)]
pub(crate) struct LoggedFlags(BTreeMap<String, LoggedFlag>);

impl LoggedFlags {
    /// Returns whether the record was a `FLAG:` line.
    #[inline]
    pub fn add(&mut self, record: &Record<'_>) -> bool {
        record.message.starts_with(OPENING).then(|| self.add_line(record)).is_some()
    }

    fn add_line(&mut self, &Record { message, stamp, line, .. }: &Record<'_>) {
        let message = lossy_text(message);
        let Some((name, value)) = message.split_once(' ').and_then(|(_, flag)| flag.split_once('=')) else {
            return;
        };
        let value = as_typed(value);
        if flags::is_name(name) {
            let is_set = !matches!(&*value, "" | "0" | "0s");
            self.keep(
                name.to_owned(),
                LoggedFlag { stamp, line, is_set, value: flags::compared(name, &value) },
            );
        }
    }

    fn keep(&mut self, name: String, listed: LoggedFlag) {
        if self.0.get(&name).map_or(self.0.len() < MAX_FLAGS, |kept| *kept < listed) {
            self.0.insert(name, listed);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, listed)| self.keep(name, listed));
    }

    pub fn shift_lines(&mut self, by: u64) {
        self.0.values_mut().for_each(|listed| listed.line += by);
    }

    /// An object for each flag that is not empty or zero. There are none if the log has another component's
    /// flags.
    pub fn objects(&self) -> Vec<Object> {
        if !self.0.contains_key(APISERVER_FLAG) || self.0.contains_key(OTHER_COMPONENT_FLAG) {
            return Vec::new();
        }
        let object = |(name, listed): (&String, &LoggedFlag)| {
            let mut object = Object::new(
                ObjectId::derived(Kind::Flag, "", name),
                Place { line: listed.line, ..Place::default() },
            );
            object.set(Attribute::Value, listed.value.as_deref().map(Value::text));
            object
        };
        self.0.iter().filter(|(_, listed)| listed.is_set).map(object).collect()
    }
}

/// A value as a person would type it. For example, Go prints `2h` as `"2h0m0s"`.
fn as_typed(quoted: &str) -> String {
    let value = quoted.trim_matches('"');
    let value = value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(value);
    if value.parse::<jiff::SignedDuration>().is_ok() {
        return value.replace("m0s", "m").replace("h0m", "h");
    }
    // A feature gate is printed as `component:Name=true`, and the component is empty for Kubernetes' own gates.
    value.trim_start_matches(':').replace(",:", ",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_s_spellings_are_undone() {
        let printed =
            ["\"2h0m0s\"", "\"1h30m0s\"", "\"0s\"", "\"[Node,RBAC]\"", "\"[]\"", "\":A=true,:B=false\""];
        assert_eq!(printed.map(as_typed), ["2h", "1h30m", "0s", "Node,RBAC", "", "A=true,B=false"]);
    }
}
