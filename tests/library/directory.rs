//! `onemove::folder`

use std::fs;

use onemove::folder;

#[test]
fn pairs_prefers_out_and_falls_back_to_ans_for_each_input() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.in", "a.out.gz", "a.ans", "b.in.gz", "b.ANS", "c.in", "c.txt"] {
        fs::write(directory.path().join(name), "").unwrap();
    }
    let pairs = folder::pairs(&directory, &directory);
    let outputs: Vec<_> = pairs.into_iter().map(|pair| pair.unwrap().output).collect();
    let get_path = |name| Some(directory.path().join(name));
    assert_eq!(outputs, [get_path("a.out.gz"), get_path("b.ANS"), None]);
}
