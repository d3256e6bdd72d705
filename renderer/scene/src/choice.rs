//! Enums whose variants users name by a word.

/// Declares one. Its first variant is the default.
macro_rules! choice {
    ($(#[$doc:meta])* pub enum $name:ident { $(#[doc = $meaning:literal] $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $(#[doc = $meaning] $variant,)+ }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            /// The word for each of [`Self::ALL`].
            pub const WORDS: &[&str] = &[$($word),+];

            /// The word that names it.
            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            /// What it means, in a sentence.
            pub fn meaning(self) -> &'static str {
                [$($meaning),+][self as usize].trim_start()
            }

            /// The variant that a word names, in any letter case.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.word().eq_ignore_ascii_case(word))
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::settings::Value for $name {
            fn read(text: &str, _: $crate::settings::Kind) -> Option<Self> {
                Self::from_word(text)
            }
            fn write(self) -> String {
                self.word().to_owned()
            }
        }
    };
}
pub(crate) use choice;
