//! Beginners' scripts on a stream, which print more than their move.

use crate::support::*;

const SCRIPT: &str = r#"
echo "Welcome to my bot, version 2!"
while printf 'Board: ' && read -r board; do
  case $board in *[!XO-]* | "") echo "what?"; continue ;; esac
  before=${board%%-*}
  echo "DEBUG depth 3"
  printf 'DEBUG free cells: '
  echo "$board" | fold -w1 | grep -n -e - | cut -d: -f1 | sort -r | paste -sd, -
  echo "I play $((${#before} + 1))"
done
"#;

#[test]
fn check_proposes_an_entry_for_a_script_and_it_plays() {
    let folder = Folder::new();
    let (script, roster) = (folder.write("bot.sh", SCRIPT), folder.path("r.toml"));
    let check = referee(&format!("check 'bot=exec:sh {script}' --timeout 2s --save {roster}"));
    assert!(check.run().expect(0).stdout.contains("I play (?<cell>"));
    let summary =
        referee(&format!("--roster {roster} --x bot --o builtin:first --games 4 --swap")).json();
    assert_eq!(results(&summary, "bot"), [2, 0, 2, 0]);
}

#[test]
fn a_brain_that_chokes_on_cr_is_sent_lf() {
    let brain = r#"
row=0
while read -r line; do
  case $line in
    *"$(printf '\r')") exit 1 ;;
    START* | RESTART) row=0; echo OK ;;
    BEGIN | TURN*) echo "14,$((14 - row))"; row=$((row + 1)) ;;
  esac
done
"#;
    let folder = Folder::new();
    let brain = folder.write("brain.sh", brain);
    let summary = referee(&format!(
        "--x 'bot=gomocup+exec:sh {brain}' --o builtin:first --size 15 --games 3"
    ))
    .json();
    assert_eq!(results(&summary, "bot"), [3, 0, 0, 0]);
}
