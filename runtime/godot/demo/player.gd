extends CharacterBody3D
## Walks and fires.

const SPEED := 5.0
const STRIDE := 1.7

var _walked := 0.0

@onready var _feet: AudiographEmitter3D = $Feet
@onready var _gun: AudiographEmitter3D = $Gun


func _physics_process(delta: float) -> void:
	var direction := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	velocity = Vector3(direction.x, 0, direction.y) * SPEED
	move_and_slide()
	_walked += velocity.length() * delta
	if _walked > STRIDE:
		_walked -= STRIDE
		_feet.play()
	if Input.is_action_just_pressed(&"ui_accept"):
		_gun.play()
	elif Input.is_action_just_released(&"ui_accept"):
		_gun.stop()
