// Sliders set the face's controls and its eyes follow the pointer. With the box ticked, this code turns the jaw bone
// itself, as a body clip or a lip-sync library would, and the correctives fire all the same.

import { Face } from "rigsmith";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const gltf = await new GLTFLoader().loadAsync("face.glb");
const face = await Face.attach(gltf);

const renderer = new THREE.WebGLRenderer({ antialias: true });
document.body.append(renderer.domElement);
const scene = new THREE.Scene();
scene.background = new THREE.Color(0x22252b);
const key = new THREE.DirectionalLight(0xfff4e6, 2.2);
key.position.set(-1, 1.2, 2);
scene.add(gltf.scene, key, new THREE.HemisphereLight(0xdde6ff, 0x332a26, 1.1));

const bounds = new THREE.Box3().setFromObject(gltf.scene).getBoundingSphere(new THREE.Sphere());
const camera = new THREE.PerspectiveCamera(20, 1, bounds.radius, 20 * bounds.radius);
camera.position.copy(bounds.center).z += 5 * bounds.radius;

for (const { name, min, max } of face.controls) {
  const slider = Object.assign(document.createElement("input"), {
    type: "range",
    name,
    min,
    max,
    step: 0.01,
    value: 0,
  });
  slider.addEventListener("input", () => face.set(name, slider.valueAsNumber));
  const label = document.createElement("label");
  label.append(name, slider);
  document.getElementById("panel")?.append(label);
}
renderer.domElement.addEventListener("pointermove", ({ clientX, clientY }) => {
  face.look(70 * (clientX / innerWidth - 0.5), 50 * (0.5 - clientY / innerHeight));
});
renderer.domElement.addEventListener("pointerleave", () => (face.gaze = null));
const byBone = /** @type {HTMLInputElement} */ (document.getElementById("by-bone"));
const jaw = gltf.scene.getObjectByName("jaw");
// Put back at rest, the bone is the controls' again.
byBone.addEventListener("change", () => jaw?.rotation.set(0, 0, 0));

function resize() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();

renderer.setAnimationLoop((milliseconds) => {
  if (byBone.checked) {
    jaw?.rotation.set(0.2 + 0.18 * Math.sin(milliseconds / 300), 0, 0);
  }
  face.update();
  renderer.render(scene, camera);
});
