//! The definitions in a source file, found with tree-sitter.

use std::{
    ops::{ControlFlow, RangeInclusive},
    path::Path,
    rc::Rc,
    time::{Duration, Instant},
};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser};

use super::{
    documents::{Evidence, Locator, SymbolKind},
    quote::fold,
    sources::{Unread, read_whole},
};

const SOURCE_LIMIT_BYTES: u64 = 4 << 20;
/// A step can take 250 bytes, and a byte of ambiguous syntax several steps, so size bounds too little.
const STEP_LIMIT: usize = 1_500_000;
/// tree-sitter reports its progress once in so many.
const STEPS_PER_REPORT: usize = 100;
const PATIENCE: Duration = Duration::from_secs(10);
/// tree-sitter finds a node's parent from the root down, so deep definitions are slow.
const DEPTH_LIMIT: usize = 512;

/// A source file and what it defines.
pub(super) struct Outline {
    text: String,
    /// Where each line starts, and where the last ends.
    line_starts: Vec<usize>,
    definitions: Vec<Definition>,
}

pub(super) struct Definition {
    /// The names around it, outermost first, and its own. Shared, since many may lie inside one long name.
    path: Vec<Rc<str>>,
    kind: SymbolKind,
    pub lines: RangeInclusive<usize>,
    /// Where its comments, attributes and decorators start.
    pub preamble_line: usize,
}

impl Outline {
    pub fn knows(name: &str) -> bool {
        language(name).is_some()
    }

    pub fn read(name: &str, file: &Path) -> Result<Self, Unread> {
        let bytes = read_whole(file, SOURCE_LIMIT_BYTES, "symbols are found")?;
        let language = language(name).ok_or_else(|| {
            Unread::Because(
                "symbols are found in Rust, Python, TypeScript, JavaScript and Go only".into(),
            )
        })?;
        Self::parse(&language, String::from_utf8_lossy(&bytes).into())
    }

    /// Gives up if it takes too much memory, or too long, as recovering from errors can.
    fn parse(language: &Language, text: String) -> Result<Self, Unread> {
        let (mut parser, deadline) = (Parser::new(), Instant::now() + PATIENCE);
        parser.set_language(language).map_err(|cause| Unread::Because(cause.to_string()))?;
        let (mut steps, end) = (0, text.trim_end().len());
        let mut watch = |state: &ParseState| {
            // At the end it balances the tree, which takes many steps and no more memory.
            if state.current_byte_offset() < end {
                steps += STEPS_PER_REPORT;
            }
            if steps <= STEP_LIMIT && Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let tree = parser.parse_with_options(
            &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut watch)),
        );
        let Some(definitions) =
            tree.and_then(|tree| definitions(tree.root_node(), &text, deadline))
        else {
            return Err(Unread::Because(if steps > STEP_LIMIT {
                format!("it took over {STEP_LIMIT} steps to parse")
            } else {
                format!("it took over {} s to parse", PATIENCE.as_secs())
            }));
        };
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Ok(Self { line_starts: [0].into_iter().chain(ends).collect(), text, definitions })
    }

    /// The definitions that `symbol` may mean: `name`, `Type.name`, `Type::name` or `(*Type).name`.
    pub fn find(&self, symbol: &str) -> impl Iterator<Item = &Definition> {
        let parts = symbol.split(['.', ':', '(', ')', '*', ' ']).filter(|part| !part.is_empty());
        let path: Vec<Rc<str>> = parts.map(Rc::from).collect();
        self.definitions.iter().filter(move |found| !path.is_empty() && found.path.ends_with(&path))
    }

    /// Whole lines, counted from 1.
    pub fn lines(&self, first: usize, last: usize) -> &str {
        let offset = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        &self.text[offset(first - 1)..offset(last)]
    }

    /// Has evidence in lines cite the innermost definition around them, and describes that definition.
    pub fn cite_symbol(&self, evidence: &mut Evidence) -> Option<String> {
        let Locator::LineRange { path, start, end } = &evidence.locator else { return None };
        let holds = |found: &&Definition| {
            [start, end].iter().all(|&&line| found.lines.contains(&(line as usize)))
        };
        let found = self
            .definitions
            .iter()
            .filter(holds)
            .min_by_key(|found| found.lines.end() - found.lines.start())?;
        let symbol = found.path.join(".");
        let text = fold(self.lines(*found.lines.start(), *found.lines.end()));
        // A computed or quoted name cannot be looked up again.
        if self.find(&symbol).all(|other| other.lines != found.lines)
            || !text.contains(evidence.quote.as_ref()?)
        {
            return None;
        }
        let described = format!("{} `{symbol}`", found.kind);
        evidence.locator = Locator::SymbolRange {
            path: path.clone(),
            symbol,
            kind: Some(found.kind),
            signature_hint: String::new(),
        };
        Some(described)
    }
}

impl Definition {
    /// Languages draw these lines differently, so a kind only has to be of the right family.
    pub fn is_a(&self, kind: SymbolKind) -> bool {
        use SymbolKind::*;
        matches!(
            (self.kind, kind),
            (Function | Method, Function | Method)
                | (Class | Struct | Enum | Type, Class | Struct | Enum | Type)
                | (Const | Var | Function, Const | Var)
                | (Module, Module)
        )
    }
}

fn language(name: &str) -> Option<Language> {
    let language = match Path::new(name).extension()?.to_ascii_lowercase().to_str()? {
        "rs" => tree_sitter_rust::LANGUAGE,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        _ => return None,
    };
    Some(language.into())
}

/// Walks with a stack of its own, because generated code nests deeply.
fn definitions(root: Node<'_>, text: &str, deadline: Instant) -> Option<Vec<Definition>> {
    let mut found: Vec<Definition> = Vec::new();
    let mut waiting = vec![(root, None::<usize>, 0)];
    while let Some((node, mut outer, depth)) = waiting.pop() {
        let around = outer.map(|outer| &found[outer]);
        let (outer_kind, mut prefix) = (around.map(|outer| outer.kind), Vec::new());
        if let Some((mut kind, field)) = classify(node) {
            let local = matches!(outer_kind, Some(SymbolKind::Function | SymbolKind::Method));
            if kind == SymbolKind::Function
                && matches!(outer_kind, Some(SymbolKind::Class | SymbolKind::Type))
            {
                kind = SymbolKind::Method;
            }
            // Only the nearest names are kept, which bounds the memory that deep nesting takes.
            prefix.extend(
                around.iter().flat_map(|outer| outer.path.iter().rev().take(7).rev()).cloned(),
            );
            let receiver =
                node.child_by_field_name("receiver").and_then(|list| list.named_child(0));
            prefix.extend(
                receiver.and_then(|receiver| name(receiver.child_by_field_name("type")?, text)),
            );
            let mut cursor = node.walk();
            let names =
                node.children_by_field_name(field, &mut cursor).filter_map(|node| name(node, text));
            for own in
                names.filter(|_| !(local && matches!(kind, SymbolKind::Var | SymbolKind::Const)))
            {
                let preamble_line = preamble_line(node, deadline)?;
                outer = Some(found.len());
                let path = prefix.iter().cloned().chain([own]).collect();
                let lines = node.start_position().row + 1..=node.end_position().row + 1;
                found.push(Definition { path, kind, lines, preamble_line });
            }
        }
        let first = waiting.len();
        if depth < DEPTH_LIMIT {
            waiting.extend(
                node.named_children(&mut node.walk()).map(|child| (child, outer, depth + 1)),
            );
        }
        waiting[first..].reverse();
    }
    Some(found)
}

/// What a node defines, and the field that holds its name. The grammars' node names do not clash.
fn classify(node: Node<'_>) -> Option<(SymbolKind, &'static str)> {
    use SymbolKind::*;
    let holds = |field: &str, kinds: &[&str]| {
        node.child_by_field_name(field).is_some_and(|child| kinds.contains(&child.kind()))
    };
    let functions = ["arrow_function", "function_expression", "generator_function"];
    let kind = match node.kind() {
        "function_item"
        | "function_signature_item"
        | "macro_definition"
        | "function_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "function_signature"
        | "function_expression" => Function,
        "method_definition"
        | "method_declaration"
        | "method_signature"
        | "abstract_method_signature"
        | "method_elem" => Method,
        "class_definition" | "class_declaration" | "abstract_class_declaration" => Class,
        "struct_item" | "union_item" => Struct,
        "type_spec" if holds("type", &["struct_type"]) => Struct,
        "enum_item" | "enum_declaration" => Enum,
        "type_item"
        | "trait_item"
        | "type_spec"
        | "type_alias"
        | "type_alias_declaration"
        | "interface_declaration" => Type,
        "const_item" | "const_spec" => Const,
        "variable_declarator" | "public_field_definition" if holds("value", &functions) => Function,
        "static_item" | "var_spec" | "variable_declarator" | "public_field_definition" => Var,
        "mod_item" | "internal_module" | "module" => Module,
        "impl_item" => return Some((Type, "type")),
        "assignment" => return Some((Var, "left")),
        "field_definition" if holds("value", &functions) => return Some((Function, "property")),
        "field_definition" => return Some((Var, "property")),
        "pair" if holds("value", &functions) => return Some((Function, "key")),
        "assignment_expression" if holds("right", &functions) => return Some((Function, "left")),
        _ => return None,
    };
    Some((kind, "name"))
}

/// The identifier in a name, below any pointer, type arguments or path.
fn name(mut node: Node<'_>, text: &str) -> Option<Rc<str>> {
    while !node.kind().ends_with("identifier") {
        node = match node.kind() {
            "pointer_type" => node.named_child(0)?,
            "generic_type" | "reference_type" => node.child_by_field_name("type")?,
            "member_expression" => node.child_by_field_name("property")?,
            _ => return None,
        };
    }
    let node = node.child_by_field_name("name").unwrap_or(node);
    text.get(node.byte_range()).map(Rc::from)
}

/// None once `deadline` has passed. Each step back may search all of the node's siblings.
fn preamble_line(mut node: Node<'_>, deadline: Instant) -> Option<usize> {
    // `export`, `const` and `type` wrap a definition, and its comments stand before them.
    while let Some(parent) = node.parent().filter(|parent| {
        parent.kind() == "decorated_definition"
            || parent.start_position().row == node.start_position().row
                && node.prev_named_sibling().is_none()
    }) {
        node = parent;
    }
    while Instant::now() < deadline {
        let Some(before) = node.prev_named_sibling().filter(|before| {
            (before.kind().ends_with("comment")
                || matches!(before.kind(), "attribute_item" | "decorator"))
                && before.end_position().row + 1 >= node.start_position().row
        }) else {
            return Some(node.start_position().row + 1);
        };
        node = before;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{SymbolKind::*, *};

    #[test]
    fn each_language_gives_its_definitions_with_their_lines() {
        let rust = "mod net {\n/// Doc\n#[inline]\npub fn dial() {\n}\nimpl<T> Read for Pool<T> {\nfn get() {}\n}\n}";
        let python = "LIMIT = 3\nclass A:\n    @cached\n    def run(self):\n        local = 1\n";
        let script = "// Doc\nexport const route = async () => {\n};\nclass B {\ngo = () => 1\n}\nexports.end = function () {}";
        let typed =
            "interface I {\nx(): void\n}\nenum E { A }\nnamespace N {\nexport type T = string\n}";
        let go =
            "package p\n// Doc\ntype S struct {\n}\nfunc (s *S) Serve() {}\nconst A, B = 1, 2\n";
        for (name, text, symbol, expected) in [
            ("a.rs", rust, "net::dial", Some((Function, 2, 4..=5))),
            ("a.rs", rust, "Pool::get", Some((Method, 7, 7..=7))),
            ("a.rs", rust, "Other::get", None),
            ("a.py", python, "LIMIT", Some((Var, 1, 1..=1))),
            ("a.py", python, "A.run", Some((Method, 3, 4..=5))),
            ("a.py", python, "local", None),
            ("a.js", script, "route()", Some((Function, 1, 2..=3))),
            ("a.js", script, "B.go", Some((Method, 5, 5..=5))),
            ("a.js", script, "end", Some((Function, 7, 7..=7))),
            ("a.tsx", script, "B.go", Some((Method, 5, 5..=5))),
            ("a.ts", typed, "I.x", Some((Method, 2, 2..=2))),
            ("a.ts", typed, "E", Some((Enum, 4, 4..=4))),
            ("a.ts", typed, "N.T", Some((Type, 6, 6..=6))),
            ("a.go", go, "S", Some((Struct, 2, 3..=4))),
            ("a.go", go, "(*S).Serve", Some((Method, 5, 5..=5))),
            ("a.go", go, "B", Some((Const, 6, 6..=6))),
            ("a.go", go, "", None),
        ] {
            let outline = Outline::parse(&language(name).unwrap(), text.into()).unwrap();
            let found = outline
                .find(symbol)
                .next()
                .map(|found| (found.kind, found.preamble_line, found.lines.clone()));
            assert_eq!(found, expected, "{symbol} in {name}");
        }
    }
}
