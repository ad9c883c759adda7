use proptest::prelude::*;

use super::*;

fn outline(text: &str) -> String {
    let line = |it: &Command| it.words.iter().map(Word::to_string).collect::<Vec<_>>().join(",");
    Script::parse(text).commands.iter().map(line).collect::<Vec<_>>().join("|")
}

#[test]
fn scripts_split_as_a_shell_splits_them() {
    for (text, expected) in [
        ("a 'b c' \"d;e\"f\\ g 2>&1 >out # h; i", "a,b c,d;ef g"),
        ("a && (b | c); d \\\n e", "a|b|c|d,e"),
        ("a \"x $(b 'c)') `d`\"", "b,c)|d|a,x $(b 'c)') `d`"),
        ("a <<'END' | b\nit's $(c)\nEND\nd", "a|b|d"),
        ("a <<END && b\nit's $(c)\nEND\nd", "c|a|b|d"),
        ("a 2>/dev/null b c", "a,b,c"),
        ("a\\\nb $'c\\td'", "ab,c\td"),
        ("if [ -f x ]; then a; elif b; then c; else d; fi", "[,-f,x,]|a|b|c|d"),
        ("case $(a) in x) b;; *) c;; esac", "a|b|c"),
        ("f() { a; }; while b; do f; done", "a|b|f"),
        ("diff <(a) <(b)", "a|b|diff,<(a),<(b)"),
        ("sudo -u x bash -lc 'a; b' name", "sudo,-u,x,bash,-lc,a; b,name|a|b"),
        ("eval a 'b c'", "eval,a,b c|a,b,c"),
        ("echo a b | tee log | sh", "echo,a,b|tee,log|sh|a,b"),
        ("echo a b | sh save.sh", "echo,a,b|sh,save.sh"),
        ("cat <<END | sh\na\nEND", "cat|sh|a"),
    ] {
        assert_eq!(outline(text), expected, "{text}");
        assert!(!Script::parse(text).has_syntax_errors, "{text}");
    }
}

#[test]
fn a_word_keeps_its_literal_parts_beside_its_expansions() {
    let script = Script::parse(r#"A=b/c python3 "${DIR:-$(pwd)}/tools/check.py" <in >>out"#);
    let [pwd, command] = &script.commands[..] else { panic!("{script:?}") };
    assert_eq!(pwd.words, ["pwd".into()]);
    assert_eq!(
        command.words[1].parts,
        [Part::Expansion("${DIR:-$(pwd)}".into()), Part::Literal("/tools/check.py".into())]
    );
    assert_eq!(command.words[1].literal(), None);
    let Assignment { name, value } = &command.assignments[0];
    assert_eq!((name.as_str(), value.literal()), ("A", Some("b/c")));
    let files = command.redirections.iter().map(|it| (it.file.literal().unwrap(), it.writes));
    assert_eq!(files.collect::<Vec<_>>(), [("in", false), ("out", true)]);
}

#[test]
fn wrappers_are_passed_over_with_their_options() {
    for (text, program) in [
        ("sudo -u root env -u A B=1 timeout -s KILL 5 make lint", "make"),
        ("xargs -I {} -n1 cat {}", "cat"),
        ("command -v make", "command"),
        ("env", "env"),
    ] {
        assert_eq!(Script::parse(text).commands[0].unwrapped()[0], program.into(), "{text}");
    }
}

#[test]
fn what_the_grammar_misreads_is_still_listed() {
    for text in [
        "a <<END\n`found x`\nEND",
        "a `b` `found x`",
        "a `b \\`found x\\``",
        "a ${b#$(found x)}",
        "a\n\\found x",
        "a | b | c\nfound x 2>&1 | d",
        "a <<END; found x\nb\nEND",
        "found x\nfi )",
        "if ($a -eq 1) { & found x }",
    ] {
        let script = Script::parse(text);
        let mut programs = script.commands.iter().filter_map(|it| it.unwrapped().first());
        assert!(programs.any(|it| it.program_name() == "found"), "{text}: {}", outline(text));
    }
}

#[test]
fn too_much_nesting_or_text_is_reported() {
    let nested = format!("{}a{}", "( ".repeat(5_000), " )".repeat(5_000));
    for text in [nested, "eval ".repeat(20) + "a", "a".repeat(SCRIPT_LIMIT_BYTES + 1)] {
        assert!(Script::parse(&text).is_over_limit);
    }
    assert!(!Script::parse(&("a && ".repeat(1_000) + "b")).is_over_limit);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        cases: 2_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_later_text_hides_the_first_command(rest in "[aé#<>&|;(){}`$'\"\\\\ \n-]{0,40}") {
        let script = Script::parse(&format!("first\n{rest}"));
        prop_assert!(script.commands.iter().any(|it| it.words == ["first".into()]));
    }
}
