//! The cache under the permissions and the variables that the command may meet.

use crate::support::{Folder, Ran};

const TRIANGLE: &str = "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

fn with_textured_mesh() -> Folder {
    let folder = Folder::new();
    folder.write("a.obj", TRIANGLE);
    folder.write("a.mtl", "newmtl paint\nmap_Kd a.png\n");
    folder.write("a.png", include_bytes!("../fixtures/version-1/ramp.png"));
    folder
}

/// Runs `info` after `setup`. Root is held to permissions as any user is.
fn info(folder: &Folder, setup: &str) -> Ran {
    let held = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
    let script = format!("{setup}; {held} vgeo info a.obj --json; status=$?; chmod -R u+rwX .; exit $status");
    folder.shell(&script).output().unwrap().into()
}

#[test]
fn a_change_of_permissions_is_seen() {
    for locked in ["a.png", "a.mtl"] {
        let folder = with_textured_mesh();
        let [unreadable, readable, again] =
            ["000", "644", "000"].map(|mode| info(&folder, &format!("chmod {mode} {locked}")).json());
        assert!(unreadable["warnings"].to_string().contains(locked), "{unreadable}");
        assert!(readable["warnings"].as_array().unwrap().is_empty(), "{readable}");
        assert_eq!(again, unreadable);
    }
}

#[test]
fn a_read_only_cache_serves_what_it_holds_and_nothing_stale() {
    let folder = with_textured_mesh();
    let built = folder.json("info a.obj");
    for setup in ["chmod -R a-w cache", "chmod a-w cache", "chmod a-w cache/*; touch a.obj"] {
        assert_eq!(info(&folder, setup).json(), built, "{setup}");
    }
    info(&folder, "chmod -R a-w cache; echo 'f 3 2 1' >>a.obj").failed(1, &["cache", "VGEO_CACHE"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_empty_variable_means_the_users_cache_folder() {
    let folder = with_textured_mesh();
    let mut command = folder.command("render a.obj --size 32x32 -o a-picture.png");
    let ran = Ran::from(command.env("VGEO_CACHE", "").env("XDG_CACHE_HOME", folder.at("user")).output().unwrap());
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    assert_eq!(folder.list("."), ["a-picture.png", "a.mtl", "a.obj", "a.png", "user"]);
    assert!(folder.list("user/vgeo").iter().any(|name| name.ends_with(".vgeo")));
}
