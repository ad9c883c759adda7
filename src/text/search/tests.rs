use std::{fs, path::Path};

use tempfile::TempDir;

use super::Index;

fn keys(index: &Index, query: &str) -> Vec<u64> {
    index.search(query).unwrap().map(|hit| hit.key).collect()
}

fn of(texts: &[&str]) -> Index {
    Index::in_memory([1.0], (0..).zip(texts.iter().map(|text| [text]))).unwrap()
}

fn add(folder: &Path, key: u64, text: &str) -> Index {
    let mut index = Index::open(folder, &[1.0]).unwrap();
    let mut update = index.update().unwrap();
    update.add(key, &[text]).unwrap();
    update.commit(&key.to_string()).unwrap();
    index
}

#[test]
fn finds_inflected_chinese_and_japanese_text() {
    let index = of(&[
        "Deployments need two approvals",
        "数据库迁移必须先在测试环境运行",
        "本番環境へのデプロイは金曜日に行わない",
        "The database is PostgreSQL",
        "数学很难",
    ]);
    assert_eq!(keys(&index, "who approves the deployment?"), [0]);
    assert_eq!(keys(&index, "如何迁移数据库")[0], 1);
    assert_eq!(keys(&index, "デプロイ"), [2]);
    assert_eq!(keys(&index, "postgresql databases"), [3]);
    assert!(keys(&index, "*:* \"").is_empty());
    assert!(keys(&of(&[]), "anything").is_empty());
}

#[test]
fn a_heavier_field_ranks_higher() {
    let documents = [(0, ["lint", "other"]), (1, ["other", "lint"])];
    assert_eq!(keys(&Index::in_memory([3.0, 1.0], documents).unwrap(), "lint"), [0, 1]);
    assert_eq!(keys(&Index::in_memory([1.0, 3.0], documents).unwrap(), "lint"), [1, 0]);
}

#[test]
fn many_small_commits_rank_as_one_index_in_memory_does() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("index");
    let texts: Vec<_> = (0..20)
        .map(|n| format!("cache {} {}", "queue ".repeat(n % 3), "x ".repeat(n % 4)))
        .collect();
    for (key, text) in (0..).zip(&texts) {
        add(&path, key, text);
    }
    let index = Index::open(&path, &[1.0]).unwrap();
    let in_memory = of(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(index.stamp(), Some("19"));
    assert_eq!(index.search("cache queue").unwrap().len(), 20);
    assert_eq!(keys(&index, "cache queue"), keys(&in_memory, "cache queue"));
    assert!(index.searcher.segment_readers().len() < 10);
}

#[test]
fn an_update_sees_other_writers_and_counts_only_once_committed() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("index");
    let mut first = add(&path, 1, "alpha");
    add(&path, 2, "alpha");
    let mut update = first.update().unwrap();
    assert_eq!(update.stamp(), Some("2"));
    update.add(3, &["alpha"]).unwrap();
    drop(update);
    assert_eq!(keys(&Index::open(&path, &[1.0]).unwrap(), "alpha"), [2, 1]);
}

#[test]
fn clearing_leaves_no_file_of_the_old_documents() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("index");
    let mut index = add(&path, 1, "secret");
    let old = index.searcher.segment_reader(0).segment_id().uuid_string();
    let mut update = index.update().unwrap();
    update.clear().unwrap();
    update.add(2, &["public"]).unwrap();
    update.commit("2").unwrap();
    assert_eq!(keys(&index, "secret public"), [2]);
    for file in fs::read_dir(&path).unwrap() {
        assert!(!file.unwrap().file_name().to_string_lossy().contains(&old));
    }
}

#[test]
fn damage_to_any_file_gives_the_right_answer_or_an_empty_index() {
    let folder = TempDir::new().unwrap();
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().take(4).for_each(|byte| *byte ^= 0x55),
        Vec::clear,
    ];
    let original = folder.path().join("original");
    add(&original, 7, "alpha beta");
    let files: Vec<_> = fs::read_dir(&original).unwrap().map(Result::unwrap).collect();
    let mut rebuilt = 0;
    for (number, damage) in damages.iter().enumerate() {
        for (victim_number, victim) in files.iter().enumerate() {
            let path = folder.path().join(format!("{number}-{victim_number}"));
            fs::create_dir(&path).unwrap();
            for file in &files {
                let mut bytes = fs::read(file.path()).unwrap();
                if file.path() == victim.path() {
                    damage(&mut bytes);
                }
                fs::write(path.join(file.file_name()), bytes).unwrap();
            }
            let index = Index::open(&path, &[1.0]).unwrap();
            let expected = if index.stamp().is_some() { vec![7] } else { vec![] };
            assert_eq!(keys(&index, "beta"), expected, "{victim:?}");
            rebuilt += usize::from(expected.is_empty());
        }
    }
    assert!(rebuilt >= 15);
    assert_eq!(Index::open(&original, &[1.0, 1.0]).unwrap().stamp(), None);
}
