//! `vgeo settings`.

use clap::Args;
use serde_json::{Value, json};
use vgeo_scene::{Kind, Mode, Setting, Settings};

use crate::output::Outcome;

const INTRODUCTION: &str = "\
# Settings, modes and counters

`vgeo settings --markdown` prints this page from the tables in the code.

A setting comes from its default, then a scene's `[settings]`, then `--set KEY=VALUE`; the last wins. Keys and words
match in any letter case, and a switch also takes `true` and `false`.
";

/// List every setting, with its default and meaning
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo settings
  vgeo settings --markdown > settings.md")]
pub struct ListSettings {
    /// Print the settings, modes and counters as Markdown
    #[arg(long)]
    markdown: bool,
}

impl ListSettings {
    pub fn run(self) -> Outcome {
        let entry = |setting: &Setting| {
            format!("{} = {}  ({})\n    {}\n", setting.key, default(setting), setting.kind, setting.meaning)
        };
        let text: String = if self.markdown { page() } else { Settings::TABLE.iter().map(entry).collect() };
        Outcome::new(json!({ "settings": Settings::TABLE.iter().map(describe).collect::<Value>() }), text)
    }
}

fn default(setting: &Setting) -> String {
    setting.get(&Settings::default())
}

fn describe(setting: &Setting) -> Value {
    let mut entry: Value = match setting.kind {
        Kind::Number(least, most) => {
            // By way of text, so that 0.9 stays 0.9.
            let [least, most] = [least, most].map(|end| end.to_string().parse::<f64>().ok());
            json!({ "key": setting.key, "type": "number", "min": least, "max": most })
        }
        Kind::Count(least, most) => json!({ "key": setting.key, "type": "count", "min": least, "max": most }),
        Kind::Choice(words) => json!({ "key": setting.key, "type": "choice", "values": words }),
        Kind::Switch => json!({ "key": setting.key, "type": "switch", "values": ["on", "off"] }),
        _ => json!({ "key": setting.key }),
    };
    entry["default"] = default(setting).into();
    entry["meaning"] = setting.meaning.into();
    entry
}

fn page() -> String {
    let mut page: String =
        format!("{INTRODUCTION}\n## Settings\n\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n");
    for setting in Settings::TABLE {
        page += &format!("| `{}` | {} | {} | {} |\n", setting.key, default(setting), setting.kind, setting.meaning);
    }
    page += "\n## Modes\n\n| `--mode` | Shows |\n|---|---|\n";
    page.extend(Mode::ALL.iter().map(|mode| format!("| `{}` | {} |\n", mode.word(), mode.meaning())));
    page += "\n## Counters\n\n| Key in `counters` | Meaning |\n|---|---|\n";
    page.extend(
        vgeo_frame::Counters::MEANINGS.iter().map(|(name, meaning)| format!("| `{name}` | {} |\n", meaning.trim())),
    );
    page
}
