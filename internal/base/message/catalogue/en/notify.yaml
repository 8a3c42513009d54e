notify.answer_unreadable: 'read the webhook''s answer: {{.cause}}'
notify.not_a_robot: 'the answer is not that of a {{.format}} robot'
notify.robot_refused: 'the robot refused the message: {{printf "%.200s" .reason}}'
notify.smtp_required: 'an e-mail needs a connection such as smtps://USER:${PASSWORD}@HOST or smtp://HOST:25'
notify.state_ended: 'Its state is no longer: {{.state}}.'
notify.test_sent: 'a test notice was sent'
notify.test_text: 'Notices arrive here.'
notify.text: "{{.title}}\n{{.detail}}\nWhat to do: {{.advice}}"
notify.webhook_refused: 'the webhook answered {{.status}}'
