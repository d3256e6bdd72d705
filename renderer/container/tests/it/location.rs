//! What is shown of a URL. Nothing here opens one.

use std::path::Path;

use vgeo_container::Location;

#[test]
fn a_url_is_shown_without_its_secrets() {
    for (typed, shown) in [
        ("https://ann:SECRET@example.org:8443/a.vgeo?sig=SECRET#SECRET", "https://example.org:8443/a.vgeo"),
        ("my a.vgeo?SECRET", "my a.vgeo"),
        ("/models/a.vgeo?sig=SECRET", "/models/a.vgeo"),
        ("example.org/a?SECRET", "example.org/a"),
        ("https://example.org/a.vgeo%3fsig%3DSECRET", "https://example.org/a.vgeo"),
        ("https://SECRET@example.org/a.vgeo", "https://example.org/a.vgeo"),
        (" HTTPS://ann:SE CRET@[::1]:80/my a.vgeo?SECRET SECRET\n", "HTTPS://[::1]:80/my a.vgeo"),
        ("ftp://ann:SE/CRET@example.org/a.vgeo", "ftp://example.org/a.vgeo"),
        ("https://ann:123/SECRET@example.org/a.vgeo", "https://example.org/a.vgeo"),
        ("https://a.nn:123/SECRET@example.org/a.vgeo", "https://example.org/a.vgeo"),
        ("https://SECRET/SECRET@example.org/a.vgeo", "https://example.org/a.vgeo"),
        ("https://ann:SECRET@SECRET/SECRET@nas/a.vgeo", "https://nas/a.vgeo"),
        ("https://ann:SECRET/a.vgeo", "https://…/a.vgeo"),
        ("https://ann:SECRET example.org/a.vgeo", "https://…/a.vgeo"),
        ("https://example.org:80a/a.vgeo?sig=a@SECRET", "https://…"),
        ("https://example.org/a.vgeo&sig=SECRET", "https://example.org/a.vgeo"),
        ("https://example.org/a.vgeo;jsessionid=SECRET", "https://example.org/a.vgeo"),
        ("https://example.org:9/a.vgeo?by=b@example.com/SECRET", "https://example.org:9/a.vgeo"),
        ("example.org/a.vgeo?sig=SECRET", "example.org/a.vgeo"),
    ] {
        let location = Location::new(typed);
        assert_eq!((location.public(), &*location.to_string()), (shown, shown));
        assert!(location.has_secrets() && location.as_path().is_none() && location.expose_secrets() == typed);
    }
}

#[test]
fn no_mix_of_slips_shows_a_secret() {
    let schemes = "https://|HtTp://|ftp://|s3://|htps:/|https:/|https:|https//|https;//|http:\\\\|https: //|https ://|\
                   'https://|<https://|see https://|https://https://|//|";
    let passwords = ["", "@", "/", "?", "#", " ", ":", "\\", "%", "//", "@a/", "/a@", "?a=", "@a?", "://"];
    for scheme in schemes.split('|') {
        for password in passwords.map(|mark| [format!("SECRET{mark}SECRET"), format!("{mark}SECRET")]).concat() {
            for host in ["example.org", "nas", "127.0.0.1:8080"] {
                for end in ["", "?sig=SECRET", "#SECRET", "?a=b@SECRET&c=SECRET", " ?sig=SE CRET/SECRET"] {
                    let typed = format!("{scheme}ann:{password}@{host}/a.vgeo{end}");
                    let location = Location::new(&typed);
                    assert!(!format!("{location} {location:?}").contains("CRET"), "{typed} shows as {location}");
                }
            }
        }
    }
}

#[test]
fn a_url_with_no_secret_and_a_path_are_shown_whole() {
    for url in [
        "https://example.org/npm/models@1.2.3/a.vgeo",
        "https://example.org/users/ann@example.com/a.vgeo",
        "http://nas:9000/a@2x.vgeo",
        "http://127.0.0.1:80/@ann/R&D/z=1/a.vgeo",
    ] {
        assert!(Location::new(url).is_url() && !Location::new(url).has_secrets(), "{}", Location::new(url));
    }
    for path in
        ["a@2x.ply", "demo:oak", "C:\\a@b\\c.ply", "C://a.ply", "//nas/a@b.ply", "/a:b@c?d=e", "a/b#c=1.ply", "http/a"]
    {
        assert_eq!((Location::new(path).as_path(), Location::new(path).public()), (Some(Path::new(path)), path));
    }
}
