// Package access answers Belfry's access checks from a Go service.
package access

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/nats-io/nats.go"
)

// AnswerRefundAccess answers the checks for refunds. mayViewRefund is your own rule.
func AnswerRefundAccess(nc *nats.Conn, mayViewRefund func(kind, id, refundID string) (bool, error)) (*nats.Subscription, error) {
	return nc.QueueSubscribe("belfry.access.refund_detail", "belfry-access", func(msg *nats.Msg) {
		// A subscription's callbacks run one at a time, so a slow check must not hold up the next.
		go func() {
			var ask struct {
				RecipientKind string `json:"recipient_kind"`
				RecipientID   string `json:"recipient_id"`
				TargetID      string `json:"target_id"`
			}
			reply := `{"error": "the access check failed"}`
			if err := json.Unmarshal(msg.Data, &ask); err != nil {
				log.Print(err)
			} else if ok, err := mayViewRefund(ask.RecipientKind, ask.RecipientID, ask.TargetID); err != nil {
				log.Print(err)
			} else {
				reply = fmt.Sprintf(`{"available": %t}`, ok)
			}
			msg.Respond([]byte(reply))
		}()
	})
}
