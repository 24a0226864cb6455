//! What a file's path says about whose log it is.

use std::path::Path;

use crate::input::{Location, NamedProgram};

const COMPRESSED: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];
/// What tools add to the name of a container's log from before its restart.
const PREVIOUS: [&str; 4] = ["-previous", ".previous", "_previous", "-exited"];
/// What tools add to the name when they save stdout and stderr separately.
const OUTPUTS: [&str; 6] = [".stdout", ".stderr", "-stdout", "-stderr", ".out", ".err"];
/// OpenStack-Helm keeps the logs from before a restart in a copy of its tree under this folder.
const PREVIOUS_FOLDER: &str = "failed-pods";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct PathInfo {
    /// Equal for files that may be one container's log: rotated, compressed, from before a restart, or linked.
    pub key: String,
    pub named_program: NamedProgram,
    /// The pod's name, if the path follows a layout that names the pod and its container.
    pub pod: Option<String>,
    /// The path shows that all files with this key are from one pod, and not only named alike.
    pub is_from_one_pod: bool,
    /// The log is from before a restart, so it is empty if there was no restart.
    pub is_previous: bool,
    /// The file is OpenShift's second copy of an apiserver's output, kept on the node across restarts.
    pub is_termination_log: bool,
    /// The root of the must-gather that holds the file.
    pub bundle: Option<Location>,
}

/// `<namespace>_<pod>_<uid>`, or `<pod>_<namespace>_<container>-<id>`.
fn three_parts(name: &str) -> Option<[&str; 3]> {
    name.split('_').collect::<Vec<_>>().try_into().ok()
}

/// Whether a path is the kubelet's folder or file for a pod that is not an apiserver.
pub(crate) fn is_another_pods(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_uid = |uid: &str| uid.len() >= 32 && uid.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let folder = three_parts(&name).filter(|[.., uid]| is_uid(uid)).map(|[_, pod, _]| pod.to_owned());
    folder
        .or_else(|| PathInfo::from_location(&Location::new(path)).pod)
        .is_some_and(|pod| !pod.contains("apiserver"))
}

impl PathInfo {
    pub fn from_location(location: &Location) -> Self {
        let steps = location.steps();
        let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
        let (file, folders) = steps.split_last().unwrap_or((&"", &[]));
        let stem = stem(file);
        Self::from_kubelet_layout(folders, stem)
            .or_else(|| Self::from_must_gather_layout(location, folders, stem))
            .or_else(|| Self::from_openshift_ci_layout(folders, stem))
            .unwrap_or_else(|| Self::from_plain_file(folders, file, stem))
    }

    /// `pods/<namespace>_<pod>_<uid>/<container>/0.log`, or its link in `containers/`.
    fn from_kubelet_layout(folders: &[&str], stem: &str) -> Option<Self> {
        let (above, pod, container) = match folders {
            [above @ .., pod, container] if is_number(stem) => (above, three_parts(pod)?[1], *container),
            _ => {
                let [pod, _, container] = three_parts(stem)?;
                let (container, id) = container.rsplit_once('-')?;
                let is_id = id.len() >= 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
                is_id.then_some((folders, pod, container))?
            }
        };
        let node = above.strip_suffix(&["pods"]).or(above.strip_suffix(&["containers"])).unwrap_or(above);
        Some(Self::for_container(node, pod, container))
    }

    /// `namespaces/<namespace>/pods/<pod>/<container>/<container>/logs/`, with `rotated/` in it.
    fn from_must_gather_layout(location: &Location, folders: &[&str], stem: &str) -> Option<Self> {
        let [above @ .., pod, container, again, "logs"] =
            folders.strip_suffix(&["rotated"]).unwrap_or(folders)
        else {
            return None;
        };
        let root = match above {
            // The folder is named for the image that gathered it.
            [root @ .., image, "namespaces", _, "pods"] if image.contains("sha256") => Some(root),
            [root @ .., "namespaces", _, "pods"] => Some(root),
            _ => None,
        };
        let climb =
            |root: &[&str]| (root.len()..=folders.len()).fold(location.clone(), |inner, _| inner.parent());
        (container == again).then(|| Self {
            is_previous: stem.starts_with("previous"),
            bundle: root.map(climb),
            ..Self::for_container(above, pod, container)
        })
    }

    /// `<namespace>_<pod>_<container>.log`, in the artifacts of OpenShift's CI.
    fn from_openshift_ci_layout(folders: &[&str], stem: &str) -> Option<Self> {
        let current = stem.strip_suffix("_previous");
        let [namespace, pod, container] = three_parts(current.unwrap_or(stem))?;
        namespace
            .starts_with("openshift-")
            .then(|| Self { is_previous: current.is_some(), ..Self::for_container(folders, pod, container) })
    }

    fn for_container(folders: &[&str], pod: &str, container: &str) -> Self {
        Self {
            key: format!("{}/{pod}/{container}", folders.join("/")),
            named_program: NamedProgram::for_container(pod, container),
            pod: Some(pod.to_owned()),
            is_from_one_pod: true,
            ..Self::default()
        }
    }

    fn from_plain_file(folders: &[&str], file: &str, stem: &str) -> Self {
        let owner = folders.strip_suffix(&["logs"]).unwrap_or(folders).last().copied().unwrap_or_default();
        let is_numbered = is_number(stem) && NamedProgram::for_pod_or_file(owner) == NamedProgram::Apiserver;
        let without_previous = PREVIOUS.iter().find_map(|end| stem.strip_suffix(end));
        let is_current_or_previous = matches!(stem, "current" | "previous" | "previous.insecure");
        let name = match without_previous.unwrap_or(without_rotation_time(stem)) {
            _ if is_numbered || is_current_or_previous => "",
            name => OUTPUTS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name),
        };
        let is_previous =
            without_previous.is_some() || stem.starts_with("previous") || folders.contains(&PREVIOUS_FOLDER);

        let key_folders = folders.iter().copied().filter(|&folder| folder != PREVIOUS_FOLDER);
        let mut key = key_folders.chain([name]).collect::<Vec<_>>().join("/");
        // `a.txt` beside `a.log` is another file, not its rotation.
        if file[stem.len()..].starts_with(".txt") {
            key += ".txt";
        }
        let is_nameless = ["", "logs", "log", "stdout", "stderr"].contains(&name);
        // Support bundles have `logs/<namespace>/<pod>/<container>.log`.
        let mut above_namespace = folders.iter().rev().skip(2).take(2);
        let is_container = name == "apiserver"
            && above_namespace.any(|folder| matches!(*folder, "logs" | "podlogs" | "pod-logs"));
        Self {
            key,
            named_program: NamedProgram::for_pod_or_file(if is_nameless || is_container {
                owner
            } else {
                file
            }),
            is_from_one_pod: is_previous,
            is_previous,
            is_termination_log: name == "termination" || name.ends_with("-termination"),
            ..Self::default()
        }
    }
}

fn is_number(stem: &str) -> bool {
    !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_digit())
}

/// The name without the time that Go's usual log rotation puts before the extension.
fn without_rotation_time(stem: &str) -> &str {
    const SHAPE: &str = "-0000-00-00T00-00-00.000";
    let fits = |stamp: &str| {
        stamp
            .bytes()
            .zip(SHAPE.bytes())
            .all(|(byte, shape)| byte == shape || (shape == b'0' && byte.is_ascii_digit()))
    };
    let parts = stem.len().checked_sub(SHAPE.len()).and_then(|at| stem.split_at_checked(at));
    parts.filter(|(_, stamp)| fits(stamp)).map_or(stem, |(name, _)| name)
}

/// The name without `.log` or `.txt`, and without what rotation and compression add after that.
pub(super) fn stem(file: &str) -> &str {
    let plain = uncompressed(file);
    let rotated = [".log", ".txt"].iter().filter_map(|ending| plain.rsplit_once(ending));
    rotated
        .into_iter()
        .find(|(_, added)| added.chars().all(|c| c.is_ascii_digit() || ".-_".contains(c)))
        .map_or(plain, |(stem, _)| stem)
}

pub(super) fn uncompressed(file: &str) -> &str {
    COMPRESSED.iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str) -> PathInfo {
        PathInfo::from_location(&Location::new(path))
    }

    fn same(a: &str, b: &str) -> bool {
        read(a).key == read(b).key
    }

    #[test]
    fn one_containers_files_share_a_key() {
        let pod = "n/pods/kube-system_kube-apiserver-a_0f3a/kube-apiserver";
        assert!(same(&format!("{pod}/0.log"), &format!("{pod}/10.log.20250101-010101.gz")));
        assert!(same(
            &format!("{pod}/0.log"),
            "n/containers/kube-apiserver-a_kube-system_kube-apiserver-5d1c5d1c5d1c.log"
        ));
        for other in ["rotated/0.log.20250101-010101.gz", "previous.log", "previous.insecure.log"] {
            assert!(
                same("pods/a/api/api/logs/current.log", &format!("pods/a/api/api/logs/{other}")),
                "{other}"
            );
        }
        assert!(same("pod-logs/ns/a/api.txt", "pod-logs/failed-pods/ns/a/api.txt"));
        for other in ["api.log.1.gz", "api-2025-01-01T10-00-00.000.log", "api-previous.log", "api.stderr.log"]
        {
            assert!(same("api.log", other), "{other}");
        }
    }

    #[test]
    fn plain_files_are_apart() {
        assert!(!same("runs/1.log", "runs/2.log"));
        assert!(!same("apiserver-1.33", "apiserver-1.34"));
        assert!(!same("a/kube-apiserver.log", "b/kube-apiserver.log"));
    }

    #[test]
    fn a_file_with_no_name_of_its_own_takes_its_folders() {
        for (path, expected) in [
            ("kube-system/kube-apiserver-a/logs.txt", NamedProgram::Apiserver),
            ("kube-apiserver/logs/1.log", NamedProgram::Apiserver),
            ("kube-apiserver/notes.txt", NamedProgram::Other),
            ("kube-apiserver-operator-1/logs.txt", NamedProgram::RelatedProgram),
            ("openshift-kube-apiserver_kube-apiserver-a_setup.log", NamedProgram::Other),
            (
                "openshift-kube-apiserver_kube-apiserver-a_kube-apiserver_previous.log",
                NamedProgram::Apiserver,
            ),
            ("logs/shop/api-5d7c/apiserver.log", NamedProgram::Other),
            ("podlogs/shop/api-5d7c/logs/apiserver.txt", NamedProgram::Other),
            ("logs/kube-system/kube-apiserver-a/apiserver.log", NamedProgram::Apiserver),
            ("pods/kube-apiserver-a/setup/setup/logs/current.log", NamedProgram::Other),
        ] {
            assert_eq!(read(path).named_program, expected, "{path}");
        }
    }
}
