//! The frame round the panels, and the parts that they share.

mod bars;
mod dialogs;
mod dock;
mod fields;
mod legend;
mod text;
mod theme;
mod widgets;

pub use bars::{menu_bar, status_bar};
pub use dialogs::dialog;
pub use dock::{Dock, Layout};
pub use fields::{amount, bits, choice, drag, edited_text, pixel_size, slider, take_complaint, text_field, vector};
pub use legend::{heat, legend, opaque, ramp, swatch};
pub use text::{ago, bytes, counted, number, point, sentence, signed, thousands};
pub use theme::{ACCENT, AXES, CHILD, ERROR, FROZEN, GOOD, PARENT, SELECTED, WARNING, dress, line_colour, translucent};
pub use widgets::{action_button, action_icon, cells, elided, fact, hint, icon, row, section};
