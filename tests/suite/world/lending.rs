//! A world without a heap, whose hulls, levels and fields are lent for a frame.

use allocation_counter::measure;
use widehit::{
    Aabb, ArrayWorld, BakedHull, Bsp, Chunk, Error, HeightField, Hull, Layers, LendingWorld, Loan,
    Ray, Sphere, Vec3,
};

use crate::support::levels::{bake, block};

#[test]
fn one_buffer_is_dug_and_then_holds_other_shapes_in_turn() {
    let hull = BakedHull::from_points(&Aabb::new([0.0; 3], [4.0; 3]).corners()).unwrap();
    let baked = bake(&block([0.0; 3], [4.0, 6.0, 4.0]));
    let (mut buffer, mut memory) =
        ([0.0_f32; 1_024], [Chunk::ZERO; HeightField::chunks_for([32, 32])]);
    let used = measure(|| {
        let mut world = LendingWorld::new(ArrayWorld::<2, 2>::new());
        let ball = world
            .lend(&[])
            .unwrap()
            .insert(Sphere::new([2.0, 0.5, 2.0], 0.5), Layers::ALL, 0)
            .unwrap();
        for round in 0..9 {
            let ground = world.lend(&[]).unwrap().insert(Aabb::EMPTY, Layers::ALL, 0).unwrap();
            let mut frame = |loan: Loan| {
                let loans = [loan];
                let mut world = world.lend(&loans).unwrap();
                world.update().unwrap();
                let (_, hit) =
                    world.view().skipping(ball).cast(&Ray::new([2.0, 9.0, 2.0], -Vec3::Y)).unwrap();
                assert!(world.shape(ground).unwrap().intersects(&hit.point));
                (hit.point.y.round(), world.pairs().unwrap().count())
            };
            if round % 3 == 0 {
                buffer.fill(0.0);
                let mut field =
                    HeightField::new_in(&mut buffer, [32, 32], [1.0; 3], &mut memory).unwrap();
                for (height, pairs) in [(0.0, 1), (-1.0, 0), (0.0, 1)] {
                    field.dig([1..4, 1..4], |_, _| height).unwrap();
                    let changes = field.take_changes();
                    assert_eq!(
                        frame(Loan::new(ground, &field.bsp()).changed_within(changes)),
                        (height, pairs)
                    );
                }
            } else {
                let file = if round % 3 == 1 { hull.as_bytes() } else { baked.as_bytes() };
                let bytes: &mut [u8] = &mut bytemuck::cast_slice_mut(&mut buffer)[..file.len()];
                bytes.copy_from_slice(file);
                match Hull::from_bytes(bytes) {
                    Ok(hull) => assert_eq!(frame(Loan::new(ground, hull)), (4.0, 1)),
                    Err(_) => assert_eq!(
                        frame(Loan::new(ground, &Bsp::from_bytes(bytes).unwrap())),
                        (6.0, 1)
                    ),
                }
            }
            world.lend(&[]).unwrap().remove(ground).unwrap();
        }
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn a_collider_without_its_loan_is_empty() {
    let (barrel, mut world) =
        (BakedHull::cylinder(1.0, 2.0, 8).unwrap(), ArrayWorld::<4, 8>::new());
    let [a, b, gone] = [0; 3].map(|word| world.insert(Aabb::EMPTY, Layers::ALL, word).unwrap());
    world.remove(gone).unwrap();
    let ball = world.insert(Sphere::new(Vec3::ZERO, 0.5), Layers::ALL, 0).unwrap();
    let (mut world, loan) = (LendingWorld::new(world), |handle| Loan::new(handle, barrel.hull()));
    let mut partners = |loans: &[Loan]| {
        let mut world = world.lend(loans)?;
        world.update()?;
        Ok(Vec::from_iter(world.pairs()?.partners(ball)?))
    };
    assert_eq!(partners(&[loan(a), loan(b)]), Ok(vec![a, b]));
    assert_eq!(partners(&[loan(gone)]), Err(Error::StaleHandle { index: 2, generation: 3 }));
    assert_eq!(partners(&[loan(b), loan(b)]), Ok(vec![b]));
    assert_eq!(partners(&[loan(a).changed_within(Aabb::EMPTY)]), Ok(vec![a]));
    let moved = |x| Loan::new(a, barrel.hull().placed([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0));
    assert_eq!(partners(&[moved(9.0).changed_within(Aabb::EMPTY)]), Ok(vec![]));
    assert_eq!(partners(&[moved(0.0)]), Ok(vec![a]));

    let mut world = world.into_inner();
    world.update().unwrap();
    assert!(
        world.pairs().unwrap().ended().eq([(a, ball)]) && world.shape(a).unwrap().aabb().is_empty()
    );
}
