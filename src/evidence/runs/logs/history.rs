//! All the records of one apiserver, from one or more files, and the name that reports give them.

use itertools::Itertools;

use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::{MAX_PROBLEMS, Summary};
use crate::evidence::runs::path_info::PathInfo;
use crate::input::{Location, Summarize};

#[derive(Debug, Default)]
pub(crate) struct LogHistory {
    /// The index of the argument that led to its first file.
    pub argument: usize,
    pub files: Vec<Location>,
    /// What the first file's path says.
    pub path_info: PathInfo,
    pub summary: Summary,
    /// The cluster, and the pod or host, where the text itself names them.
    pub cluster: String,
    pub instance: String,
    /// Other apiservers' records are in the same file.
    pub shares_text: bool,
    /// The log's path or a label names the apiserver.
    pub is_named: bool,
}

impl LogHistory {
    pub fn join(&mut self, mut other: Self) {
        other.summary.shift_files(self.files.len() as u32);
        self.files.append(&mut other.files);
        self.summary.merge(other.summary);
        self.argument = self.argument.min(other.argument);
        self.shares_text |= other.shares_text;
        self.is_named |= other.is_named;
    }

    /// The cluster and the instance, as `cluster/instance`. It is empty if the file names neither.
    pub fn label(&self) -> String {
        [&self.cluster, &self.instance].into_iter().filter(|name| !name.is_empty()).join("/")
    }

    pub fn name(&self) -> String {
        let path = self.path();
        let pod = self.path_info.pod.clone().filter(|pod| !path.contains(pod));
        match pod.or_else(|| self.shares_text.then(|| self.label())) {
            Some(label) if !label.is_empty() => format!("{path} ({label})"),
            _ => path,
        }
    }

    /// The file of which the others are rotations, or else the folder or bundle that holds them all.
    fn path(&self) -> String {
        let shortest = self.files.iter().map(Location::to_string).min_by_key(String::len).unwrap_or_default();
        let is_rotated = || self.files.iter().all(|file| file.to_string().starts_with(&shortest));
        let folder = match &self.path_info.bundle {
            Some(bundle) => Some(bundle.clone()),
            None if is_rotated() => None,
            None => self.files.iter().cloned().reduce(|shared, file| shared.shared_with(&file)),
        };
        folder.map(|folder| folder.to_string()).filter(|folder| !folder.is_empty()).unwrap_or(shortest)
    }

    pub fn has_start(&self) -> bool {
        self.summary.has(Event::begins_start)
    }

    /// Whether the log shows a start on an empty etcd, which a cluster has only once.
    pub fn creates_cluster(&self) -> bool {
        self.summary.has(|event| event == Event::BootstrapObjectCreated)
            || self.summary.has_service("default/kubernetes")
    }

    /// Applies the limit on problems, and drops the records that were given twice.
    pub fn finalize(&mut self) {
        self.summary.merge_excess_problems(MAX_PROBLEMS);
        self.summary.deduplicate();
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::sync::atomic::AtomicU64;

    use super::*;
    use crate::input::Reader;

    /// Seconds and messages.
    pub const BRING_UP: [(u32, &str); 5] = [
        (0, "Version: v1.34.3"),
        (10, "created PriorityClass system-node-critical"),
        (20, "Adding GroupVersion a.io v1 to ResourceManager"),
        (30, "Adding GroupVersion b.io v1 to ResourceManager"),
        (40, "quota admission added evaluator for: jobs.batch"),
    ];

    pub fn summary(events: &[(u32, &str)]) -> Summary {
        let line = |(at, message): &(u32, &str)| {
            format!("I0601 10:{:02}:{:02}.000000 1 server.go:1] {message}\n", at / 60, at % 60)
        };
        let text: String = events.iter().map(line).collect();
        Reader::new(&AtomicU64::new(0))
            .stream("", &mut text.as_bytes())
            .unwrap()
            .remove(0)
            .streams
            .remove(0)
            .1
    }

    pub fn history(path: &str, events: &[(u32, &str)]) -> LogHistory {
        let file = Location::new(path);
        LogHistory {
            path_info: PathInfo::from_location(&file),
            files: vec![file],
            summary: summary(events),
            ..LogHistory::default()
        }
    }

    #[test]
    fn a_name_is_as_short_as_finds_the_files() {
        let name = |paths: &[&str]| {
            let mut pieces = paths.iter().map(|path| history(path, &BRING_UP));
            let mut first = pieces.next().unwrap();
            pieces.for_each(|piece| first.join(piece));
            first.name()
        };
        assert_eq!(name(&["ci/a.log.1", "ci/a.log"]), "ci/a.log");
        assert_eq!(name(&["ci/api/current.log", "ci/api/previous.log"]), "ci/api");
        assert_eq!(
            name(&[
                "mg/quay-io-sha256-0f3a/namespaces/n/pods/api-0/kube-apiserver/kube-apiserver/logs/current.log"
            ]),
            "mg (api-0)"
        );
    }
}
