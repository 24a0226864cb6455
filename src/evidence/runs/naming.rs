//! Names the clusters whose members were found without `--merge`.

use itertools::Itertools;

use super::folders::folders_above;
use super::grouping::FileGroup;
use crate::input::Location;

/// Names each cluster after its argument or its folder, if no other run is in there. Otherwise the name lists
/// the members.
pub(super) fn name_clusters<T>(groups: &mut [FileGroup<T>], arguments: &[String]) {
    if groups.iter().all(|group| group.members.len() < 2) {
        return;
    }
    let places = |group: &FileGroup<T>| {
        let files = group.members.iter().map(|member| &member.files[0]);
        files.flat_map(|file| folders_above(file).chain([file.clone()])).unique().collect_vec()
    };
    let runs_in_place = groups.iter().flat_map(places).counts();
    let runs_in_argument = groups.iter().map(|group| group.argument).counts();
    for group in groups.iter_mut().filter(|group| group.members.len() > 1) {
        let files = group.members.iter().map(|member| member.files[0].clone());
        let folder = files.reduce(|shared: Location, file| shared.shared_with(&file));
        let is_in_one_argument = group.members.iter().all(|member| member.argument == group.argument);
        group.name = match folder.filter(|folder| runs_in_place.get(folder) == Some(&1)) {
            _ if is_in_one_argument && runs_in_argument[&group.argument] == 1 => {
                arguments[group.argument].clone()
            }
            Some(folder) if is_in_one_argument => folder.to_string(),
            _ => group.members.iter().map(|member| &member.name).join(" + "),
        };
    }
}
