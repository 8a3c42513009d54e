package stream

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

func TestALongPacketIsCutAndItsNeighboursAreWhole(t *testing.T) {
	var wire bytes.Buffer
	sizes := []int{0, 200, longestPacket + 5000, 3}
	for i, size := range sizes {
		sent := packets.PublishPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: 1}, TopicName: "t", MessageID: uint16(i), Payload: make([]byte, size)}
		if err := sent.Write(&wire); err != nil {
			t.Fatal(err)
		}
	}
	conn := &cutConn{from: bufio.NewReader(&wire), packet: bytes.NewReader(nil)}
	for i, size := range sizes {
		packet, err := packets.ReadPacket(conn)
		if err != nil {
			t.Fatal(err)
		}
		const topicAndNumber = 5
		if got := packet.(*packets.PublishPacket); got.MessageID != uint16(i) || len(got.Payload) != min(size, longestPacket-topicAndNumber) {
			t.Errorf("packet %d of %d bytes came as packet %d of %d", i, size, got.MessageID, len(got.Payload))
		}
	}
}
