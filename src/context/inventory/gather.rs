//! Turns routes into files, and follows what those files name.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    mem::take,
    path::{Path, PathBuf},
};

use ledger_format::Hash;

use super::{
    Content, File, Inventory, Kind, Loading, Unread, disk, environment,
    exclusions::Exclusions,
    file_name,
    git::Indexes,
    imports::{self, Target},
    loading, parent,
    paths::Paths,
    places, settings,
    walk::{Route, Walk},
};
use crate::{
    context::{
        finding::{Code, Finding},
        providers::{CREDENCE, Provider},
    },
    platform, text,
};

pub(super) struct Gathering<'a> {
    pub(super) root: &'a Path,
    exclusions: &'a Exclusions<'a>,
    is_installed: Box<dyn FnMut(&str) -> bool + 'a>,
    pub(super) inventory: Inventory,
    /// Where each real file, or each path that was not read whole, lies in `inventory.files`.
    positions: HashMap<Result<PathBuf, String>, usize>,
    /// Every part that each file plays. `File::kind` holds only one, and a new link can change
    /// which: going by it, a link could take what the file names out of the inventory.
    roles: BTreeSet<(usize, Kind)>,
    /// What settings name as secrets. Lying in an agent's folder does not make one context.
    pub(super) secrets: HashSet<String>,
    bytes_read: u64,
    /// How many more paths and globs settings may give.
    pub(super) names_left: usize,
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
    pub fn complete(root: &Path, exclusions: &Exclusions, mut walk: Walk) -> Inventory {
        Gathering::gather(root, exclusions, &mut walk)
    }

    pub fn gather(root: &'a Path, exclusions: &'a Exclusions, walk: &'a mut Walk) -> Inventory {
        let (skipped, notes) = (take(&mut walk.skipped), take(&mut walk.notes));
        let (paths, repeated_links) = (
            Paths::new(take(&mut walk.folders), take(&mut walk.installed)),
            take(&mut walk.repeated_links),
        );
        let (mut routes, mut strays) = (Vec::new(), Vec::new());
        for route in take(&mut walk.routes) {
            let is_stray = route.place.kind == Kind::Supporting && places::is_stray(&route.path);
            let may_be_passed_over = match places::is_litter(&route.path) {
                _ if !is_stray => false,
                true => !walk.is_tracked(&route.path),
                // A manifest is held against the files that it lists.
                false => places::is_data(&route.path) || is_empty(root, &route),
            };
            if may_be_passed_over {
                strays.push(route);
            } else if !settings::is_for_the_editor_alone(root, &route) {
                routes.push(route);
            }
        }
        let (positions, roles) = Default::default();
        let mut gathering = Self {
            root,
            exclusions,
            is_installed: Box::new(|path| walk.is_installed(path)),
            inventory: Inventory { skipped, notes, ..Inventory::default() },
            positions,
            roles,
            secrets: HashSet::new(),
            bytes_read: 0,
            names_left: settings::MAX_NAMES,
        };
        let added = gathering.add_routes(&routes);
        gathering.follow_names(&added, &paths);
        gathering.follow_imports(&paths);
        gathering.keep_mentioned(&mut strays);
        gathering.add_routes(&strays);
        repeated_links.iter().for_each(|(link, folder)| gathering.add_repeated_link(link, folder));

        let Self { mut inventory, secrets, .. } = gathering;
        inventory.files.retain(|file| {
            let is_only_there = file.kind == Kind::Supporting && file.named_by.is_empty();
            !(is_only_there && file.aliases.is_empty() && secrets.contains(&file.path))
        });
        for file in &mut inventory.files {
            file.aliases.sort();
            file.aliases.dedup();
            file.category = file.categorise();
            let is_script = file.content.as_ref().is_ok_and(|it| it.bytes.starts_with(b"#!"));
            if is_script || file.is_executed || file.kind == Kind::Hook {
                file.is_executable = platform::is_executable(&root.join(&file.path));
            }
            if file.is_executed || file.is_shell_script {
                file.is_checked_out_with_crlf = Indexes::of(root).checks_out_with_crlf(&file.path);
            }
        }
        inventory.files.sort_by(|left, right| left.path.cmp(&right.path));
        inventory.skipped.sort();
        inventory.notes.sort();
        inventory.notes.dedup();
        inventory
    }

    /// Each route that leads to context, with the position of its file.
    fn add_routes<'r>(&mut self, routes: &'r [Route]) -> Vec<(&'r Route, usize)> {
        let mut positions = Vec::new();
        let at_root = routes.iter().filter(|route| route.place.at_root);
        let at_root: HashSet<&str> = at_root.filter_map(|route| route.place.name).collect();
        for route in routes {
            let (target, kind) = ((route.path.clone(), route.target.clone()), route.place.kind);
            let position = match kind != Kind::Rule && environment::is_environment_file(&route.path)
            {
                true => self.add_environment(target, kind != Kind::Settings),
                false => Some(self.add(target, kind)),
            };
            let Some(position) = position else { continue };
            positions.push((route, position));
            let Inventory { files, notes, in_use, .. } = &mut self.inventory;
            in_use.extend(
                route
                    .place
                    .readers
                    .first()
                    .map(|provider| provider.id)
                    .filter(|&id| id != CREDENCE && !files[position].is_environment),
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

    /// Keeps those whose path a context file gives, or whose name one in a folder above it gives.
    fn keep_mentioned(&self, strays: &mut Vec<Route>) {
        let gives = |file: &File, text: &str| {
            let content = file.content.as_ref();
            content.is_ok_and(|it| memchr::memmem::find(&it.bytes, text.as_bytes()).is_some())
        };
        let mut by_name = HashMap::<String, Vec<&File>>::new();
        strays.retain(|Route { path, .. }| {
            let name = file_name(path);
            let find = || self.inventory.files.iter().filter(|file| gives(file, name)).collect();
            let is_above =
                |own: &str| !parent(own).is_empty() && Path::new(path).starts_with(parent(own));
            let mut files = by_name.entry(name.to_owned()).or_insert_with(find).iter();
            files.any(|file| file.paths().any(is_above) || gives(file, path))
        });
    }

    /// The walk enters a folder only once for like links. One alias is enough to show each further one.
    fn add_repeated_link(&mut self, link: &str, folder: &str) {
        let files = self.inventory.files.iter_mut();
        let inside = files.filter_map(|file| {
            let rest = file.path.strip_prefix(folder)?.strip_prefix('/')?.to_owned();
            Some((rest, file))
        });
        if let Some((rest, file)) = inside.min_by_key(|(rest, file)| (file.kind, rest.clone())) {
            file.aliases.push(format!("{link}/{rest}"));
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
        let text = file.text().unwrap_or_default();
        // Source code is full of `@decorators`, and paths from a bundler's root.
        let is_code = file.paths().all(places::is_source_code);
        // Clients differ on whether a linked file's imports start from the link or its target.
        let own_folders: BTreeSet<&str> = file.paths().map(parent).collect();
        let mut folders = own_folders.clone();
        if matches!(role, Kind::Rule | Kind::Command | Kind::Agent | Kind::Skill) {
            folders.insert("");
        }
        // In these, `@src/main.rs` names what to work on rather than how.
        let is_task = matches!(role, Kind::Command | Kind::Agent | Kind::Skill);
        let mut seen = HashSet::new();
        let (mut found, mut left_out) = (Vec::new(), Vec::new());
        for mention in imports::mentions(&text) {
            if !seen.insert((mention.word.clone(), mention.is_disputed, mention.is_link)) {
                continue;
            }
            for folder in &folders {
                for target in imports::locate(self.root, folder, &mention.word, paths) {
                    let path = &target.0;
                    // Climbing out of the root counts only from a folder where the file really lies.
                    let is_guess = path.starts_with("../") && !own_folders.contains(folder);
                    let is_doubtful =
                        is_code || mention.is_disputed || is_task && !places::is_markdown(path);
                    let is_outside = !ledger_format::is_path(path) || path.starts_with("~/");
                    if is_guess
                        || is_outside && is_doubtful
                        || mention.is_link && !places::is_prose(path)
                    {
                        continue;
                    }
                    if is_task
                        && (places::is_source_code(path) || environment::is_environment_file(path))
                    {
                        left_out.push(format!("`{path}`, which it gives the agent to work on"));
                    } else {
                        found.push((target, mention.line));
                    }
                }
            }
        }
        self.inventory.files[position].not_covered.extend(left_out);
        found
            .into_iter()
            .filter_map(|(target, line)| self.add_import(target, Kind::Import, position, line))
            .collect()
    }

    pub(super) fn add_import(
        &mut self,
        target: Target,
        kind: Kind,
        importer: usize,
        line: usize,
    ) -> Option<usize> {
        if self.exclusions.names(&target.0) {
            return None;
        }
        let importer = self.inventory.files[importer].path.clone();
        let position = self.add(target, kind);
        let file = &mut self.inventory.files[position];
        if file.path != importer {
            file.named_by.insert(importer.clone());
            file.imported_by.get_or_insert((importer, line));
        }
        Some(position)
    }

    /// Whether each machine makes `target` for itself: a compiled program, a link to one, or one of a
    /// virtual environment's launchers.
    pub(super) fn is_installed_program(&mut self, (path, real): &Target) -> bool {
        let is_launcher = || self.root.join(parent(parent(path))).join("pyvenv.cfg").is_file();
        (real.as_ref().map_or(true, |real| disk::is_binary(&self.root.join(real))) || is_launcher())
            && (self.is_installed)(path)
    }

    /// Adds the steering variables of a file such as `.env`, under the path that it is opened by.
    /// One that has none is left out, unless it `counts_anyway`.
    pub(super) fn add_environment(
        &mut self,
        (path, real): Target,
        counts_anyway: bool,
    ) -> Option<usize> {
        if let Some(&position) = self.positions.get(&Err(path.clone())) {
            return Some(position);
        }
        if self.exclusions.names(&path) {
            return None;
        }
        let mut not_covered = BTreeSet::new();
        let lines = match real.and_then(|real| disk::read_below(self.root, &real)) {
            Ok(bytes) => Ok(environment::steering_lines(&bytes)),
            Err(Unread::Unreadable(std::io::ErrorKind::NotFound)) => return None,
            // Password managers and worktrees make these, and a reviewer may accept that.
            Err(Unread::External | Unread::NotRegular | Unread::Unreadable(_)) => {
                not_covered
                    .insert("its variables, which cannot be read from the project".to_owned());
                Ok("# not read\n".to_owned())
            }
            Err(unread) => Err(unread),
        };
        let names = lines.iter().flat_map(|lines| environment::names_without_values(lines));
        not_covered
            .extend(names.map(|name| format!("the value of `{name}`, which may be a secret")));
        if counts_anyway {
            not_covered.insert("all of it but the variables that steer a client".to_owned());
        } else if lines.as_ref().is_ok_and(String::is_empty) {
            return None;
        }
        let file = File::new(path.clone(), Kind::Settings, lines.map(String::into_bytes));
        self.inventory.files.push(File { is_environment: true, not_covered, ..file });
        self.positions.insert(Err(path), self.inventory.files.len() - 1);
        Some(self.inventory.files.len() - 1)
    }

    /// The position of the file that `path` leads to, which is read if it is new.
    fn add(&mut self, (path, real): Target, kind: Kind) -> usize {
        let holds_secrets = real.as_ref().is_ok_and(|real| {
            environment::is_environment_file(&path)
                || environment::is_environment_file(&platform::with_slashes(real))
        });
        let real = if holds_secrets { Err(Unread::Secrets) } else { real };
        let key = real.clone().map_err(|_| path.clone());
        let position = self.positions.get(&key).copied().unwrap_or_else(|| {
            let spelled = real.as_deref().map_or_else(|_| path.clone(), platform::with_slashes);
            let content = real.and_then(|real| self.read_content(&real));
            self.inventory.files.push(File { content, ..File::new(spelled, kind, Ok(Vec::new())) });
            self.positions.insert(key, self.inventory.files.len() - 1);
            self.inventory.files.len() - 1
        });
        self.roles.insert((position, kind));
        let file = &mut self.inventory.files[position];
        file.kind = file.kind.min(kind);
        if holds_secrets {
            file.content = Err(Unread::Secrets);
        }
        if file.path != path {
            file.aliases.push(path);
        }
        position
    }

    fn read_content(&mut self, real: &Path) -> Result<Content, Unread> {
        let room =
            disk::MAX_TOTAL_BYTES.checked_sub(self.bytes_read + 1).ok_or(Unread::OverTotal)?;
        let content = match disk::read_below(self.root, real) {
            // Nobody reads a compiled program or a film, so its size is no reason to refuse it.
            Err(Unread::TooLarge { bytes })
                if bytes <= room
                    && !places::is_textual(&platform::with_slashes(real))
                    && disk::is_binary(&self.root.join(real)) =>
            {
                let digest = text::file_digest(&self.root.join(real));
                let digest = Hash(digest.map_err(|cause| Unread::Unreadable(cause.kind()))?);
                Content { bytes: vec![0], digest, size: bytes }
            }
            bytes => Content::new(bytes?),
        };
        self.bytes_read += content.size;
        Ok(content)
    }
}

fn is_empty(root: &Path, route: &Route) -> bool {
    let bytes = route.target.clone().and_then(|real| disk::read_below(root, &real));
    bytes.is_ok_and(|bytes| bytes.trim_ascii().is_empty())
}

pub(super) fn raise(file: &mut File, provider: &'static str, loading: Loading) {
    let known = file.loads.entry(provider).or_insert(loading);
    *known = loading.max(*known);
}
