//! `sheet --take`.

use std::io::Cursor;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;

use crate::Desk;

#[test]
fn a_take_is_drawn_as_a_film_strip_or_plays() {
    let desk = Desk::with_face();
    desk.write("a.csv", "seconds,jawOpen\n0,0\n0.2,0.3\n0.4,0.6\n12,1\n");
    let line = "sheet face.gltf --take a.csv --size 64 --no-marks";
    let area = |flags: &str| {
        desk.succeed(&format!("{line} {flags} -o strip.png"));
        let (width, height) = desk.picture_size("strip.png");
        width * height
    };
    assert!(area("--frames 2") < area("--seconds 0,0.4"), "a strip has each frame once");

    desk.succeed(&format!("{line} --seconds 0,0.4 -o a.gif"));
    desk.succeed(&format!("{line} --seconds 0,0.4 -o a.apng"));
    let gif = GifDecoder::new(Cursor::new(desk.read("a.gif"))).unwrap().into_frames();
    let apng = PngDecoder::new(Cursor::new(desk.read("a.apng"))).unwrap().apng().unwrap().into_frames();
    for frames in [gif, apng].map(|frames| frames.collect_frames().unwrap()) {
        assert_eq!((frames.len(), frames[0].delay().numer_denom_ms(), frames[0].buffer().width()), (11, (40, 1), 64));
        assert_ne!(frames[0].buffer(), frames[10].buffer());
    }
    assert!(desk.succeed(&format!("{line} -o a.apng")).stderr.contains("the first 10 of the take's 12.0 seconds"));
    desk.refuse(&format!("{line} --seconds 20,30 -o a.gif"), &["it runs from 0 to 12.00"]);
    desk.refuse(&format!("{line} --frames 3 -o a.gif"), &["is for a film strip"]);
}
