//! Turns routes into files, and follows what those files name.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    path::{Path, PathBuf},
};

use super::{
    File, Inventory, Kind, Loading, SettingsLimit, Unread, disk,
    exclusions::Exclusions,
    file_name,
    imports::{self, Paths},
    loading, parent, places, settings,
    walk::{Route, Walk},
};
use crate::{
    context::{
        finding::{Code, Finding},
        providers::{CREDENCE, Provider},
    },
    text::settings::Unparsed,
};

pub(super) struct Gathering<'a> {
    root: &'a Path,
    exclusions: &'a Exclusions<'a>,
    inventory: Inventory,
    /// Where each real file, or each path that was not read, lies in `inventory.files`.
    positions: HashMap<Result<PathBuf, String>, usize>,
    /// Every part that each file plays. `File::kind` holds only one, and a new link can change
    /// which: going by it, a link could take what the file names out of the inventory.
    roles: BTreeSet<(usize, Kind)>,
    bytes_read: u64,
    /// How many more paths and globs settings may give.
    names_left: usize,
}

/// A file whose imports are yet to be followed for one provider.
#[derive(Clone, Copy)]
struct Step {
    file: usize,
    role: Kind,
    provider: &'static Provider,
    loading: Loading,
    hops: usize,
}

impl<'a> Gathering<'a> {
    pub fn complete(root: &'a Path, exclusions: &'a Exclusions, mut walk: Walk) -> Inventory {
        let (skipped, notes) = (std::mem::take(&mut walk.skipped), std::mem::take(&mut walk.notes));
        let inventory = Inventory { skipped, notes, ..Inventory::default() };
        let (positions, roles) = Default::default();
        let mut gathering = Self {
            root,
            exclusions,
            inventory,
            positions,
            roles,
            bytes_read: 0,
            names_left: settings::MAX_NAMES,
        };
        walk.routes.retain(|route| !settings::is_for_the_editor_alone(root, route));
        let routes = walk.routes.iter().map(|route| &route.path);
        let paths = Paths::new(routes.chain(&walk.other_files).map(String::as_str).collect());
        let positions = gathering.add_routes(&walk);
        for (route, position) in walk.routes.iter().zip(positions) {
            gathering.follow_settings(route, position, &paths);
        }
        gathering.follow_imports(&paths);

        let mut inventory = gathering.inventory;
        for file in &mut inventory.files {
            file.aliases.sort();
            file.aliases.dedup();
            file.category = file.categorise();
        }
        inventory.files.sort_by(|left, right| left.path.cmp(&right.path));
        inventory.skipped.sort();
        inventory.notes.sort();
        inventory.notes.dedup();
        inventory
    }

    /// The position of each route's file.
    fn add_routes(&mut self, walk: &Walk) -> Vec<usize> {
        let mut positions = Vec::new();
        let at_root = walk.routes.iter().filter(|route| route.place.at_root);
        let at_root: HashSet<&str> = at_root.filter_map(|route| route.place.name).collect();
        for route in &walk.routes {
            let position = self.add((route.path.clone(), route.target.clone()), route.place.kind);
            positions.push(position);
            let Inventory { files, notes, in_use, .. } = &mut self.inventory;
            in_use.extend(
                route
                    .place
                    .readers
                    .first()
                    .map(|provider| provider.id)
                    .filter(|&id| id != CREDENCE),
            );
            for (provider, loading) in loading::by_route(route, &files[position], &at_root, notes) {
                raise(&mut files[position], provider.id, loading);
            }
            let proper = route.place.name.map(file_name);
            if let Some(proper) = proper.filter(|&proper| proper != file_name(&route.path)) {
                let message = format!(
                    "it is loaded as `{proper}` on macOS and Windows, and ignored on Linux"
                );
                notes.push(Finding::about(Code::NameCase, &route.path, message));
            }
        }
        positions
    }

    fn follow_settings(&mut self, route: &Route, position: usize, paths: &Paths) {
        let file = &self.inventory.files[position];
        let is_settings = settings::may_name_files(route);
        let Some(parsed) = is_settings.then(|| settings::parse(file, &route.path)).flatten() else {
            return;
        };
        let found = match parsed {
            Ok(parsed) => settings::named(self.root, route, &parsed, paths, &mut self.names_left),
            Err(Unparsed::TooLong) => Err(SettingsLimit::Bytes),
            Err(Unparsed::TooComplex) => Err(SettingsLimit::Syntax),
            Err(Unparsed::Broken) => {
                let message = "it does not parse, so any files that it names were not looked for";
                let note = Finding::about(Code::BrokenSettings, &file.path, message);
                return self.inventory.notes.push(note);
            }
        };
        let found = found.unwrap_or_else(|past| {
            let file = &mut self.inventory.files[position];
            file.content = Err(Unread::Settings { bytes: file.bytes(), past });
            Vec::new()
        });
        for named in found {
            let loading = match named.kind {
                Kind::Hook => Loading::Configuration,
                _ if named.at_startup => Loading::Startup,
                _ => Loading::OnDemand,
            };
            if let Some(added) = self.add_import(named.target, named.kind, position, 1) {
                for reader in &route.place.readers {
                    raise(&mut self.inventory.files[added], reader.id, loading);
                }
            }
        }
    }

    /// Breadth first, so that each file is met by its shortest chain.
    fn follow_imports(&mut self, paths: &Paths) {
        let mut steps = VecDeque::new();
        for &(position, role) in &self.roles {
            let file = &self.inventory.files[position];
            if matches!(
                role,
                Kind::Instructions
                    | Kind::Rule
                    | Kind::Import
                    | Kind::Local
                    | Kind::Command
                    | Kind::Agent
                    | Kind::Skill
            ) {
                steps.extend(Provider::all().filter_map(|provider| {
                    Some(Step {
                        file: position,
                        role,
                        provider,
                        loading: *file.loads.get(provider.id)?,
                        hops: 0,
                    })
                }));
            }
        }
        let mut imports = HashMap::new();
        let mut taken = HashSet::new();
        while let Some(step) = steps.pop_front() {
            let is_eager = step.loading == Loading::Startup;
            if !taken.insert((step.file, step.role, step.provider.id, is_eager)) {
                continue;
            }
            // A client that expands no imports still hands the path to a model that can open it.
            let within_reach = step.hops < step.provider.import_hops;
            let loading =
                if is_eager && within_reach { Loading::Startup } else { Loading::OnDemand };
            let find = || self.imports_of(step.file, step.role, paths);
            for &imported in imports.entry((step.file, step.role)).or_insert_with(find).iter() {
                let file = &mut self.inventory.files[imported];
                raise(file, step.provider.id, loading);
                let is_cut =
                    is_eager && step.hops > 0 && file.loads[step.provider.id] != Loading::Startup;
                if is_cut && self.inventory.in_use.contains(step.provider.id) {
                    let message = format!(
                        "{} stops after {} imports in a row and never reaches it",
                        step.provider.id, step.hops
                    );
                    self.inventory.notes.push(Finding::about(Code::Truncated, &file.path, message));
                }
                steps.push_back(Step {
                    file: imported,
                    role: Kind::Import,
                    loading,
                    hops: step.hops + 1,
                    ..step
                });
            }
        }
    }

    fn imports_of(&mut self, position: usize, role: Kind, paths: &Paths) -> Vec<usize> {
        let file = &self.inventory.files[position];
        // Source code is full of `@decorators`, and no client expands them.
        let text = file.text().filter(|_| !file.paths().all(places::is_script)).unwrap_or_default();
        // Clients differ on whether a linked file's imports start from the link or its target.
        let own_folders: BTreeSet<&str> = file.paths().map(parent).collect();
        let mut folders = own_folders.clone();
        if matches!(role, Kind::Rule | Kind::Command | Kind::Agent | Kind::Skill) {
            folders.insert("");
        }
        // In these, `@src/main.rs` names what to work on rather than how.
        let documents_only = matches!(role, Kind::Command | Kind::Agent | Kind::Skill);
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        for (mention, line) in
            imports::mentions(&text).into_iter().filter(|(word, _)| seen.insert(word.clone()))
        {
            for folder in &folders {
                for target in imports::locate(self.root, folder, &mention, paths) {
                    // Climbing out of the root counts only from a folder where the file really lies.
                    let is_guess = target.0.starts_with("../") && !own_folders.contains(folder);
                    if !is_guess && (!documents_only || places::is_markdown(&target.0)) {
                        found.push((target, line));
                    }
                }
            }
        }
        found
            .into_iter()
            .filter_map(|(target, line)| self.add_import(target, Kind::Import, position, line))
            .collect()
    }

    fn add_import(
        &mut self,
        target: imports::Target,
        kind: Kind,
        importer: usize,
        line: usize,
    ) -> Option<usize> {
        if self.exclusions.names(&target.0) {
            return None;
        }
        let importer = self.inventory.files[importer].path.clone();
        let position = self.add(target, kind);
        self.inventory.files[position].imported_by.get_or_insert((importer, line));
        Some(position)
    }

    /// The position of the file that `path` leads to, which is read if it is new.
    fn add(&mut self, (path, real): imports::Target, kind: Kind) -> usize {
        let files = &mut self.inventory.files;
        let key = real.clone().map_err(|_| path.clone());
        let position = *self.positions.entry(key).or_insert_with(|| {
            let spelled = real.as_deref().map_or_else(|_| path.clone(), disk::spell);
            let bytes = real.and_then(|real| match self.bytes_read {
                ..disk::MAX_TOTAL_BYTES => disk::read_below(self.root, &real),
                _ => Err(Unread::OverTotal),
            });
            self.bytes_read += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
            files.push(File::new(spelled, kind, bytes));
            files.len() - 1
        });
        self.roles.insert((position, kind));
        let file = &mut files[position];
        file.kind = file.kind.min(kind);
        if file.path != path {
            file.aliases.push(path);
        }
        position
    }
}

fn raise(file: &mut File, provider: &'static str, loading: Loading) {
    let known = file.loads.entry(provider).or_insert(loading);
    *known = loading.max(*known);
}
